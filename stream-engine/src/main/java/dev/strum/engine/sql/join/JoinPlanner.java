package dev.strum.engine.sql.join;

import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.JoinKind;
import dev.strum.engine.sql.relation.Query;
import dev.strum.engine.sql.relation.Relation;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Puts each condition of ON and WHERE as low in the joins as its meaning allows, and orders inner
 * joins so that each has a bound in time, or failing that a key.
 */
public final class JoinPlanner {
  /** One table of a run of inner joins, and the join that a message about it points at. */
  private record Member(JoinTree tree, JoinTree.Site site) {}

  private JoinPlanner() {}

  /**
   * The tree's rows for which all conditions hold, with the columns in the order of their numbers.
   */
  public static Relation plan(JoinTree tree, List<Expression> conditions) {
    JoinInput joined = build(tree, conditions);
    List<Integer> order = tree.columns().stream().map(joined.numbers()::indexOf).boxed().toList();
    Relation rows = joined.rows();
    return rows.project(
        order.stream().map(rows.references()::get).toList(),
        order.stream().map(rows.names()::get).toList());
  }

  /** One join, whose conditions number the left side's columns and then the right one's. */
  public static Relation join(
      Relation left,
      Relation right,
      JoinKind kind,
      List<Expression> conditions,
      JoinTree.Site site) {
    return plan(
        new JoinTree.Join(
            new JoinTree.Leaf(Query.of(left), 0),
            new JoinTree.Leaf(Query.of(right), left.width()),
            kind,
            conditions,
            site),
        List.of());
  }

  /** All of a tree's rows, for a join that is planned where it is written. */
  static JoinInput planned(JoinTree tree) {
    return new JoinInput(plan(tree, List.of()), tree.columns().stream().boxed().toList());
  }

  private static JoinInput build(JoinTree tree, List<Expression> filters) {
    if (tree instanceof JoinTree.Join join) {
      JoinKind kind = kindUnder(filters, join);
      return kind == JoinKind.INNER ? inner(join, filters) : outer(join, kind, filters);
    }
    List<Integer> numbers = tree.columns().stream().boxed().toList();
    List<Expression> conditions = filters.stream().map(filter -> filter.over(numbers)).toList();
    return new JoinInput(((JoinTree.Leaf) tree).query().where(conditions), numbers);
  }

  private static JoinInput inner(JoinTree.Join join, List<Expression> filters) {
    List<Member> members = new ArrayList<>();
    List<Expression> pending = new ArrayList<>();
    flatten(join, members, pending);
    pending.addAll(filters);
    List<JoinInput> inputs = new ArrayList<>();
    for (Member member : members) {
      inputs.add(build(member.tree(), take(pending, within(member.tree().columns()))));
    }
    int first =
        firstWhere(inputs, one -> inputs.stream().anyMatch(other -> areBound(one, other, pending)))
            .orElse(0);
    JoinInput joined = inputs.remove(first);
    members.remove(first);
    while (!inputs.isEmpty()) {
      JoinInput left = joined;
      int next =
          firstWhere(inputs, right -> areBound(left, right, pending))
              .or(() -> firstWhere(inputs, right -> shareKey(left, right, pending)))
              .orElse(0);
      JoinInput right = inputs.remove(next);
      List<Expression> conditions =
          take(
              pending,
              condition ->
                  condition.references().stream()
                      .allMatch(
                          number ->
                              left.numbers().contains(number) || right.numbers().contains(number)));
      joined = Joins.join(left, right, JoinKind.INNER, conditions, members.remove(next).site());
    }
    return joined;
  }

  private static Optional<Integer> firstWhere(List<JoinInput> inputs, Predicate<JoinInput> test) {
    return IntStream.range(0, inputs.size())
        .filter(i -> test.test(inputs.get(i)))
        .boxed()
        .findFirst();
  }

  private static boolean areBound(JoinInput left, JoinInput right, List<Expression> conditions) {
    return !left.numbers().equals(right.numbers())
        && new JoinBounds(left, right, conditions).find().isPresent();
  }

  private static boolean shareKey(JoinInput left, JoinInput right, List<Expression> conditions) {
    return conditions.stream()
        .anyMatch(condition -> Joins.keyPair(condition, left, right).isPresent());
  }

  private static void flatten(
      JoinTree.Join join, List<Member> members, List<Expression> conditions) {
    for (JoinTree side : List.of(join.left(), join.right())) {
      if (side instanceof JoinTree.Join nested && nested.kind() == JoinKind.INNER) {
        flatten(nested, members, conditions);
      } else {
        members.add(new Member(side, join.site()));
      }
    }
    conditions.addAll(join.conditions());
  }

  /**
   * Any join but an inner one: WHERE may sink into a side that is never padded, ON into one that is
   * never kept.
   */
  private static JoinInput outer(JoinTree.Join join, JoinKind kind, List<Expression> filters) {
    List<Expression> above = new ArrayList<>(filters);
    List<Expression> on = new ArrayList<>(join.conditions());
    Predicate<Expression> onLeft = within(join.left().columns());
    Predicate<Expression> onRight = within(join.right().columns());
    List<Expression> left = new ArrayList<>();
    List<Expression> right = new ArrayList<>();
    if (!kind.keepsUnmatchedRight()) {
      left.addAll(take(above, onLeft));
      right.addAll(take(on, onRight));
    }
    if (!kind.keepsUnmatchedLeft()) {
      left.addAll(take(on, onLeft));
      right.addAll(take(above, onRight));
    }
    return Joins.join(build(join.left(), left), build(join.right(), right), kind, on, join.site())
        .filter(above);
  }

  /** An outer join need not pad a side whose NULLs the filters would throw away. */
  private static JoinKind kindUnder(List<Expression> filters, JoinTree.Join join) {
    if (!join.kind().givesPairs()) {
      return join.kind();
    }
    BitSet needed = new BitSet();
    filters.forEach(filter -> addNeededColumns(filter, needed));
    boolean keepsLeft =
        join.kind().keepsUnmatchedLeft() && !needed.intersects(join.right().columns());
    boolean keepsRight =
        join.kind().keepsUnmatchedRight() && !needed.intersects(join.left().columns());
    if (keepsLeft) {
      return keepsRight ? JoinKind.FULL : JoinKind.LEFT;
    }
    return keepsRight ? JoinKind.RIGHT : JoinKind.INNER;
  }

  /** Adds columns whose NULL makes the expression NULL. */
  private static void addNeededColumns(Expression expression, BitSet needed) {
    if (expression instanceof Expression.Reference column) {
      needed.set(column.index());
    } else if (expression instanceof Expression.Call call) {
      switch (call.function()) {
        case EQUAL,
            NOT_EQUAL,
            LESS,
            LESS_OR_EQUAL,
            GREATER,
            GREATER_OR_EQUAL,
            CAST,
            ADD_MICROS,
            TIMESTAMP_DIFF ->
            call.arguments().forEach(argument -> addNeededColumns(argument, needed));
        default -> {}
      }
    }
  }

  private static Predicate<Expression> within(BitSet columns) {
    return expression -> expression.references().stream().allMatch(columns::get);
  }

  private static List<Expression> take(
      List<Expression> conditions, Predicate<Expression> isWanted) {
    List<Expression> taken = conditions.stream().filter(isWanted).toList();
    conditions.removeIf(isWanted);
    return taken;
  }
}
