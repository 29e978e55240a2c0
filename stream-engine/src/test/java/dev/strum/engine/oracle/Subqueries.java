package dev.strum.engine.oracle;

import dev.strum.engine.oracle.Value.Kind;
import java.util.List;

/** Makes subqueries, correlated and not: as conditions, and as values of rows and of groups. */
record Subqueries(Query query) {
  Rows of(Rows input) {
    Dice dice = query.dice;
    Rows outer = input.as("l");
    Rows inner = query.partnerOf(input).as("r");
    if (outer.size() * inner.size() > Query.MOST_ROWS) {
      return query.select(input);
    }
    if (dice.oneIn(6)) {
      return ofGroups(outer, inner);
    }
    Joins.Match match =
        dice.oneIn(5)
            ? new Joins.Match(List.of(query.over(inner).condition()), outer.timeless())
            : new Joins(query).match(outer, inner);
    Sql from = Sql.of("FROM %s WHERE %s", inner.name(), Sql.join(" AND ", match.conditions()));
    List<Value> values = query.values(query.over(outer));
    if (dice.oneIn(3)) {
      return query.add(
          match.kept().giving(values),
          Sql.of("FROM %s WHERE %s", outer.name(), membership(outer, inner, from)));
    }
    Value value = value(outer, inner, from);
    Sql condition = new Expressions(dice, List.of(value)).of(Kind.BOOLEAN, 1).sql();
    boolean filters = dice.oneIn(3);
    if (!filters) {
      values.add(value);
    }
    return query.add(
        outer.timeless().giving(values),
        Sql.of("FROM %s%s", outer.name(), filters ? Sql.of(" WHERE %s", condition) : Sql.EMPTY));
  }

  private Rows ofGroups(Rows outer, Rows inner) {
    List<Value> keys = List.of(query.dice.pick(outer.columns()));
    Rows groups = outer.timeless().giving(keys);
    Sql conditions = Sql.join(" AND ", new Joins(query).match(groups, inner).conditions());
    Sql from = Sql.of("FROM %s WHERE %s", inner.name(), conditions);
    return query.add(
        groups.giving(List.of(keys.get(0), value(groups, inner, from))),
        Sql.of(
            "FROM %s GROUP BY %s HAVING COUNT(*) %s (SELECT COUNT(*) %s)",
            outer.name(), keys.get(0).sql(), query.dice.oneOf("<=", ">", "<>"), from));
  }

  private Sql membership(Rows outer, Rows inner, Sql from) {
    String not = query.dice.oneOf("NOT ", "");
    Value sought = query.over(outer).key();
    return query.dice.oneIn(2) || sought.kind() == Kind.TIMESTAMP
        ? Sql.of("(%sEXISTS (SELECT 1 %s))", not, from)
        : Sql.of(
            "(%s %sIN (SELECT %s %s))",
            sought.sql(), not, query.over(inner).of(sought.kind(), 0).sql(), from);
  }

  private Value value(Rows outer, Rows inner, Sql from) {
    Dice dice = query.dice;
    Expressions expressions = query.over(inner);
    Value column = expressions.key();
    // An aggregate that names no column of the subquery's would belong to the outer query.
    Value aggregate =
        dice.oneIn(3)
            ? Value.of(Kind.INTEGER, "COUNT(%s)", dice.oneIn(2) ? "*" : column.sql())
            : Value.of(column.kind(), "%s(%s)", dice.oneOf("MIN", "MAX"), column.sql());
    return switch (dice.between(0, 6)) {
      case 0, 1 -> Value.of(aggregate.kind(), "(SELECT %s %s)", aggregate.sql(), from);
      case 2 ->
          Value.of(
              aggregate.kind(),
              "(SELECT %s %s HAVING COUNT(*) <> %d)",
              aggregate.sql(),
              from,
              dice.between(0, 1));
      case 3 -> {
        List<Sql> order = new Overs(query).byEveryColumn(inner);
        yield Value.of(
            column.kind(),
            "(SELECT %s %s ORDER BY %s LIMIT 1 OFFSET %d)",
            column.sql(),
            from,
            Sql.list(order),
            dice.oneOf(0, 0, 1));
      }
      case 4 -> new Value(membership(outer, inner, from), Kind.BOOLEAN);
      case 5 ->
          Value.of(
              Kind.BOOLEAN,
              "EXISTS (SELECT 1 %s GROUP BY %s HAVING COUNT(*) > 1)",
              from,
              column.sql());
      default ->
          Value.of(
              Kind.BOOLEAN,
              "(%s %s %s (SELECT %s %s))",
              query.over(outer).of(column.kind(), 0).sql(),
              dice.oneOf("=", "<>", "<", "<=", ">", ">="),
              dice.oneOf("ANY", "ALL"),
              column.sql(),
              from);
    };
  }
}
