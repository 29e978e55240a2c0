package dev.strum.engine.sql.function;

import static dev.strum.columns.expression.Expression.call;
import static dev.strum.columns.expression.ScalarFunction.ITEM;
import static dev.strum.columns.expression.ScalarFunction.NEST;

import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.sql.syntax.DataTypes;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Conversions;
import dev.strum.engine.sql.value.Literals;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

/** Makes ARRAYs, MAPs and ROWs, and takes their parts. */
public final class NestedValues {
  private NestedValues() {}

  static Expression array(Arguments elements) {
    return nest(Type.array(commonPart(elements, 0, 1)), elements);
  }

  static Expression map(Arguments given) {
    if (given.count() % 2 != 0) {
      throw Refusal.invalid(given.call(), "MAP needs a value after each key");
    }
    return nest(Type.map(commonPart(given, 0, 2), commonPart(given, 1, 2)), given);
  }

  static Expression row(Arguments given) {
    given.checkCount(1, Functions.MANY);
    List<Schema.Field> fields = new ArrayList<>();
    for (Expression value : given.values()) {
      Type type = value.equals(Conversions.NULL) ? Type.OF_BARE_NULL : value.type();
      fields.add(new Schema.Field(NameLists.defaultName(fields.size()), type));
    }
    return nest(Type.row(fields), given);
  }

  /** A ROW that no user sees, for the sake of some call. */
  public static Expression row(List<Expression> values, SqlNode call) {
    List<Schema.Field> fields =
        values.stream().map(value -> new Schema.Field("", value.type())).toList();
    DataTypes.checkDepth(Type.row(fields), call);
    return new Expression.Call(NEST, values, Type.row(fields));
  }

  /** What brackets take: an ARRAY's element, a MAP's value, or a ROW's field. */
  static Expression item(Arguments given) {
    Expression whole = given.get(0);
    Type type = whole.type();
    if (type.isMap()) {
      Type key = commonWithPart(given, type, 1);
      Expression map = given.as(0, type.part(0).equals(key) ? type : Type.map(key, type.part(1)));
      return call(ITEM, partOf(type, 1), map, given.as(1, key));
    }
    Object constant = given.get(1) instanceof Expression.Literal literal ? literal.value() : null;
    if (type.kind() == Type.Kind.ROW && constant instanceof String name) {
      return field(whole, name, given.nodes().get(1));
    }
    if (type.kind() != Type.Kind.ARRAY) {
      throw Refusal.invalid(
          given.nodes().get(0), "[...] needs an ARRAY or a MAP, and this is " + type);
    }
    if (constant instanceof Long position && position < 1) {
      throw Refusal.invalid(given.nodes().get(1), "an ARRAY's elements are counted from 1");
    }
    return call(ITEM, partOf(type, 0), whole, given.integer(1));
  }

  public static Expression field(Expression row, String name, SqlNode node) {
    if (row.type().kind() != Type.Kind.ROW) {
      throw Refusal.invalid(
          node,
          "only a ROW has fields such as " + Refusal.quote(name) + ", and this is " + row.type());
    }
    List<String> names = new Schema(row.type().parts()).names();
    int index = NameLists.indexOf(name, names);
    if (index < 0) {
      throw Refusal.unknown(node, "field", name, names);
    }
    return field(row, index);
  }

  public static Expression field(Expression row, int index) {
    return call(ITEM, partOf(row.type(), index), row, Literals.integer(index + 1L));
  }

  /**
   * What a name means: a column if any is so called, and otherwise a field of what it starts with.
   */
  public static Expression resolve(
      SqlIdentifier name, Function<SqlIdentifier, Expression> columns) {
    try {
      return columns.apply(name);
    } catch (Refusal refusal) {
      if (!refusal.isOfUnknownName()) {
        throw refusal;
      }
      for (int length = Math.min(name.names.size() - 1, 2); length > 0; length--) {
        Optional<Expression> value = nestedColumn(name.getComponent(0, length), columns);
        if (value.isPresent()) {
          Expression field = value.get();
          for (int i = length; i < name.names.size(); i++) {
            field = field(field, name.names.get(i), name.getComponent(i));
          }
          return field;
        }
      }
      throw refusal;
    }
  }

  public static Optional<Expression> nestedColumn(
      SqlIdentifier name, Function<SqlIdentifier, Expression> columns) {
    try {
      return Optional.of(columns.apply(name)).filter(value -> value.type().isNested());
    } catch (Refusal refusal) {
      if (refusal.isOfUnknownName()) {
        return Optional.empty();
      }
      throw refusal;
    }
  }

  /** The type of a part once it is taken out. */
  public static Type partOf(Type whole, int part) {
    return whole.part(part).equals(Type.OF_BARE_NULL) ? Conversions.NULL.type() : whole.part(part);
  }

  /** The type in which an argument meets the elements or the keys of the first. */
  static Type commonWithPart(Arguments given, Type whole, int argument) {
    Expression part =
        whole.part(0).equals(Type.OF_BARE_NULL)
            ? Conversions.NULL
            : new Expression.Reference(0, whole.part(0));
    Arguments pair = given.pair(0, argument);
    return new Arguments(given.function(), given.call(), pair.nodes(), List.of(part, pair.get(1)))
        .comparable()
        .get(0)
        .type();
  }

  private static Type commonPart(Arguments given, int first, int step) {
    List<Integer> places =
        IntStream.iterate(first, i -> i < given.count(), i -> i + step).boxed().toList();
    List<Expression> values = places.stream().map(given::get).toList();
    return values.stream().allMatch(Conversions.NULL::equals)
        ? Type.OF_BARE_NULL
        : Conversions.commonType(
            values, places.stream().map(given.nodes()::get).toList(), given.function());
  }

  private static Expression nest(Type type, Arguments given) {
    DataTypes.checkDepth(type, given.call());
    return given.count() == 0
        ? Literals.anyOf(type)
        : new Expression.Call(
            NEST, given.all(i -> given.as(i, type.part(i % type.parts().size()))), type);
  }
}
