package dev.strum.engine.sql.aggregate;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.syntax.Limits;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Literals;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;

/** Writes out GROUPING SETS, ROLLUP and CUBE as lists of keys, and answers GROUPING about them. */
final class GroupingSets {

  /** Each set is an aggregate with tasks of its own. */
  private static final int MAX_SETS = 256;

  private static final List<List<Expression>> ONE_EMPTY_SET = List.of(List.of());

  private final Function<SqlNode, Expression> key;

  /** Takes the way to bind one key. */
  GroupingSets(Function<SqlNode, Expression> key) {
    this.key = key;
  }

  /** The sets of a GROUP BY: each way to take one set from each of its elements. */
  List<List<Expression>> product(List<SqlNode> elements) {
    List<List<Expression>> sets = ONE_EMPTY_SET;
    for (SqlNode element : elements) {
      sets = product(sets, setsOf(element), element);
    }
    return sets;
  }

  /**
   * A bit for each argument, the last one lowest, that is 1 if a group's set lacks that key.
   *
   * @param setNumber which of the sets a group is of
   */
  static Expression grouping(Arguments given, List<List<Expression>> sets, Expression setNumber) {
    given.checkCount(1, Long.SIZE - 1);
    List<Expression> results = new ArrayList<>();
    for (int i = 0; i < given.count(); i++) {
      Expression argument = given.get(i);
      if (sets.stream().noneMatch(set -> set.contains(argument))) {
        throw given.refuse(i, "one of the keys of GROUP BY");
      }
    }
    for (List<Expression> set : sets) {
      long bits = 0;
      for (Expression argument : given.values()) {
        bits = 2 * bits + (set.contains(argument) ? 0 : 1);
      }
      results.add(Literals.bigint(bits));
    }
    return bySet(results, setNumber);
  }

  /** How many earlier sets have the same keys as a group's, which tells repeated groups apart. */
  static Expression groupId(Arguments given, List<List<Expression>> sets, Expression setNumber) {
    given.checkCount(0, 0);
    Multiset<Set<Expression>> seen = HashMultiset.create();
    List<Expression> results = new ArrayList<>();
    for (List<Expression> set : sets) {
      results.add(Literals.bigint(seen.add(Set.copyOf(set), 1)));
    }
    return bySet(results, setNumber);
  }

  private static Expression bySet(List<Expression> results, Expression setNumber) {
    List<Expression> conditions = new ArrayList<>();
    for (int set = 0; set < results.size() - 1; set++) {
      conditions.add(
          Expression.call(ScalarFunction.EQUAL, Type.BOOLEAN, setNumber, Literals.integer(set)));
    }
    return conditions.isEmpty() ? results.get(0) : Logic.choice(conditions, results);
  }

  private List<List<Expression>> setsOf(SqlNode node) {
    List<SqlNode> parts = node instanceof SqlCall call ? call.getOperandList() : List.of();
    List<List<Expression>> sets = ONE_EMPTY_SET;
    switch (node.getKind()) {
      case ROW -> sets = product(parts);
      case GROUP_BY_DISTINCT ->
          sets =
              product(parts).stream().map(LinkedHashSet::new).distinct().map(List::copyOf).toList();
      case GROUPING_SETS -> {
        sets = List.of();
        for (SqlNode part : parts) {
          sets = plus(sets, setsOf(part), node);
        }
      }
      case CUBE -> {
        for (SqlNode part : parts) {
          sets = product(sets, plus(setsOf(part), ONE_EMPTY_SET, node), node);
        }
      }
      case ROLLUP -> {
        for (SqlNode part : parts) {
          sets = plus(product(sets.subList(0, 1), setsOf(part), node), sets, node);
        }
      }
      default ->
          sets =
              node instanceof SqlNodeList list ? product(list) : List.of(List.of(key.apply(node)));
    }
    return sets;
  }

  private static List<List<Expression>> product(
      List<List<Expression>> some, List<List<Expression>> others, SqlNode node) {
    checkCount(some.size() * others.size(), node);
    return some.stream()
        .flatMap(
            one ->
                others.stream()
                    .map(other -> Stream.concat(one.stream(), other.stream()).distinct().toList()))
        .toList();
  }

  private static List<List<Expression>> plus(
      List<List<Expression>> some, List<List<Expression>> others, SqlNode node) {
    checkCount(some.size() + others.size(), node);
    return Stream.concat(some.stream(), others.stream()).toList();
  }

  private static void checkCount(int sets, SqlNode node) {
    if (sets > MAX_SETS) {
      throw Limits.exceeded(
          node.getParserPosition(), "one GROUP BY may have " + MAX_SETS + " grouping sets at most");
    }
  }
}
