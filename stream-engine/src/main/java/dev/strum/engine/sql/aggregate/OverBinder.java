package dev.strum.engine.sql.aggregate;

import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.AggregateCall;
import dev.strum.engine.plan.Frame;
import dev.strum.engine.plan.OverCall;
import dev.strum.engine.sql.expression.Calls;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Modified;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.expression.SpanBinder;
import dev.strum.engine.sql.function.GroupFunctions;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.relation.TimeRole.Part;
import dev.strum.engine.sql.sequence.Overs;
import dev.strum.engine.sql.sequence.Sequences;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Literals;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWindow;
import org.jspecify.annotations.Nullable;

/** Binds the calls with OVER in one SELECT, and leaves its aggregates to its groups. */
public final class OverBinder implements ExpressionBinder.Groups {

  public final Overs overs;
  private final ExpressionBinder.Groups groups;
  private final Function<SqlIdentifier, Expression> columns;
  private final List<SqlWindow> named;

  private final List<Expression> parameters;

  /**
   * A binder with no calls yet.
   *
   * @param parameters those of a {@code Correlation}, which every partition has as keys
   * @param firstColumn the number of the first that neither the input nor its aggregates use
   */
  public OverBinder(
      SqlSelect select,
      Scope scope,
      ExpressionBinder.Groups groups,
      List<Expression> parameters,
      int firstColumn) {
    this.parameters = parameters;
    this.groups = groups;
    columns = scope::resolve;
    overs = new Overs(firstColumn);
    named = select.getWindowList().stream().map(SqlWindow.class::cast).toList();
    NameLists.distinct(named.stream().map(OverWindow::nameOf).toList());
  }

  /** Whether a SELECT, or its ORDER BY, has such calls. */
  public static boolean isNeededBy(SqlSelect select, @Nullable SqlOrderBy order) {
    return select.getQualify() != null
        || Stream.of(select.getSelectList(), order == null ? SqlNodeList.EMPTY : order.orderList)
            .anyMatch(
                list -> Calls.first(list, call -> call.getKind() == SqlKind.OVER).isPresent());
  }

  @Override
  public Expression aggregate(SqlCall call) {
    return groups.aggregate(call);
  }

  @Override
  public Expression windowColumn(SqlCall call, Part part) {
    return groups.windowColumn(call, part);
  }

  @Override
  public Expression over(SqlCall node) {
    ExpressionBinder binder = new ExpressionBinder(columns, groups);
    OverWindow window = OverWindow.of(node.operand(1), named);
    if (!(node.operand(0) instanceof SqlCall written)) {
      throw Refusal.invalid(node, "OVER follows a call of a function");
    }
    Modified function = Modified.of(written);
    Overs.Spec spec = window.spec(parameters, binder);
    Site site = new Site(spec, node, function, binder);
    return switch (function.name()) {
      case "ROW_NUMBER", "RANK", "DENSE_RANK" -> place(site);
      case "NTILE", "PERCENT_RANK", "CUME_DIST" -> share(site);
      case "NTH_VALUE" -> nthValue(site, window.frame(spec.order()));
      case "LAG" -> neighbour(site, -1);
      case "LEAD" -> neighbour(site, 1);
      case "FIRST_VALUE", "LAST_VALUE" ->
          overs.add(spec, node, function.value(binder, window.frame(spec.order())));
      case "EMA" -> movingAverage(site);
      default -> summary(site, window.frame(spec.order()));
    };
  }

  /** One call, with all that it is bound against. */
  private record Site(Overs.Spec spec, SqlCall node, Modified function, ExpressionBinder binder) {}

  private Expression place(Site site) {
    site.function.plain().refuseFilter();
    site.binder.arguments(site.function.call()).checkCount(0, 0);
    OverCall call = new OverCall.Place(OverCall.Ranking.valueOf(site.function.name()));
    return overs.add(site.spec, site.node, number -> call);
  }

  private Expression share(Site site) {
    site.function.plain().refuseFilter();
    return new Shares(call -> overs.add(site.spec, site.node, number -> call))
        .bind(site.binder.arguments(site.function.call()));
  }

  private Expression nthValue(Site site, Frame frame) {
    site.function.refuseFilter();
    Arguments given = site.binder.arguments(site.function.call());
    given.checkCount(2, 2);
    long place = OverWindow.positiveCount(given.nodes().get(1), "the place of NTH_VALUE");
    Field result = new Field("NTH_VALUE", given.get(0).type());
    boolean skipsNulls = site.function.skipsNulls(false);
    return overs.add(
        site.spec,
        site.node,
        number ->
            new OverCall.NthValue(
                number.applyAsInt(given.get(0)), place, skipsNulls, frame, result));
  }

  private Expression neighbour(Site site, int direction) {
    site.function.refuseFilter();
    Arguments given = site.binder.arguments(site.function.call());
    given.checkCount(1, 3);
    long rows =
        given.count() < 2
            ? 1
            : OverWindow.count(given.nodes().get(1), "the offset of " + given.function());
    boolean skipsNulls = site.function.skipsNulls(false);
    if (skipsNulls && rows != 1) {
      throw Refusal.unsupported(site.node, "IGNORE NULLS with an offset other than 1");
    }
    Frame frame =
        !skipsNulls
            ? Frame.rows(direction * rows, direction * rows)
            : direction < 0
                ? Frame.rows(Frame.UNBOUNDED_PRECEDING, -1)
                : Frame.rows(1, Frame.UNBOUNDED_FOLLOWING);
    List<Expression> values = given.count() < 3 ? List.of(given.get(0)) : given.pair(0, 2).alike();
    UnaryOperator<Expression> ofNeighbour =
        value ->
            overs.add(
                site.spec,
                site.node,
                Modified.value(given.function(), value, direction < 0, skipsNulls, frame));
    Expression value = ofNeighbour.apply(values.get(0));
    if (values.size() == 1) {
      return value;
    }
    Expression found = skipsNulls ? value : ofNeighbour.apply(Literals.TRUE);
    return Logic.choice(
        List.of(Expression.call(ScalarFunction.IS_NULL, Type.BOOLEAN, found)),
        List.of(values.get(1), value));
  }

  private Expression movingAverage(Site site) {
    SqlCall call = site.function.plain().call();
    if (call.operandCount() != 2) {
      throw Refusal.invalid(
          call, "EMA takes a number, and then a weight or an INTERVAL of half-life");
    }
    SqlNode first = call.operand(0);
    SqlNode second = call.operand(1);
    Expression value =
        site.function.filtered(
            new Arguments("EMA", call, List.of(first), List.of(site.binder.bind(first))).real(0),
            site.binder);
    if (!SpanBinder.isSpan(second)) {
      if (!(ExpressionBinder.constant(second, "the weight of EMA") instanceof Number weight
          && weight.doubleValue() > 0
          && weight.doubleValue() <= 1)) {
        throw Refusal.invalid(second, "the weight of EMA must be more than 0 and at most 1");
      }
      double logDecay = Math.log1p(-weight.doubleValue());
      return overs.add(
          site.spec,
          site.node,
          number ->
              new OverCall.MovingAverage(number.applyAsInt(value), OptionalInt.empty(), logDecay));
    }
    long halfLifeMicros = SpanBinder.positiveMicros(second, "the half-life of EMA");
    Expression clock =
        site.spec.order().stream()
            .limit(1)
            .map(Sequences.Key::value)
            .filter(key -> key.type().kind() == Type.Kind.TIMESTAMP)
            .findAny()
            .orElseThrow(
                () ->
                    Refusal.invalid(site.node, "EMA with a half-life needs ORDER BY a TIMESTAMP"));
    return overs.add(
        site.spec,
        site.node,
        number ->
            new OverCall.MovingAverage(
                number.applyAsInt(value),
                OptionalInt.of(number.applyAsInt(clock)),
                -Math.log(2) / (double) halfLifeMicros));
  }

  private Expression summary(Site site, Frame frame) {
    if (!GroupFunctions.isAggregate(site.function.call())) {
      throw Refusal.unsupported(site.function.call(), site.function.name() + " with OVER")
          .advise(
              "It takes the plain aggregates and " + String.join(", ", GroupFunctions.ANALYTIC));
    }
    return AggregateBinder.bind(
        site.function,
        site.binder,
        new AggregateBinder.Rows(
            aggregation -> summary(site, frame, aggregation), () -> risingKeys(site)));
  }

  private Expression summary(Site site, Frame frame, Aggregation written) {
    AggregateCall.Function function = written.function();
    Aggregation aggregation =
        function.isExtreme()
            ? new Aggregation(function, written.argument(), false, written.type())
            : written;
    if (aggregation.distinct()
        && (function.keepsValues() || function == AggregateCall.Function.JAVA)) {
      throw Refusal.unsupported(
          site.function.call(), site.function.name() + " with DISTINCT and OVER");
    }
    // Each row would have its own copy of all the values.
    if (function.keepsValues()
        && (frame.isCumulative() || frame.to() == Frame.UNBOUNDED_FOLLOWING)) {
      throw Refusal.unsupported(
              site.function.call(), site.function.name() + " over an unbounded frame")
          .advise("Bound the frame, as in ROWS 99 PRECEDING, or use GROUP BY");
    }
    return overs.add(
        site.spec,
        site.node,
        number -> new OverCall.Summary(aggregation.planned(function + " OVER", number), frame));
  }

  private static List<Expression> risingKeys(Site site) {
    if (site.spec.order().stream().anyMatch(key -> key.descending() || !key.nullsFirst())) {
      throw Refusal.unsupported(
          site.function.call(), site.function.name() + " over DESC or NULLS LAST");
    }
    return site.spec.order().stream().map(Sequences.Key::value).toList();
  }
}
