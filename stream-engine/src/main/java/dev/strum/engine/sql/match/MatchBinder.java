package dev.strum.engine.sql.match;

import dev.strum.columns.Schema.Field;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Frame;
import dev.strum.engine.plan.OverCall;
import dev.strum.engine.plan.RowPattern;
import dev.strum.engine.plan.Walk;
import dev.strum.engine.sql.expression.Calls;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Modified;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.expression.SpanBinder;
import dev.strum.engine.sql.function.Clocks;
import dev.strum.engine.sql.function.Functions;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.relation.Numbering;
import dev.strum.engine.sql.relation.ProcessingTime;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.relation.TimeRole;
import dev.strum.engine.sql.sequence.Overs;
import dev.strum.engine.sql.sequence.Sequences;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Literals;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.jspecify.annotations.Nullable;

/** Binds one MATCH_RECOGNIZE. */
public final class MatchBinder {
  private final SqlMatchRecognize node;
  private final boolean followsClock;
  private final Relation input;
  private final Overs.Spec spec;
  private final PatternBinder pattern;
  private final Overs earlierValues;
  private final MatchTerms.Context context;
  private final OptionalLong withinMicros;

  private MatchBinder(SqlMatchRecognize node, Relation input) {
    this.node = node;
    Scope scope = Scope.of("", input.plan().schema(), 0);
    ExpressionBinder binder = new ExpressionBinder(scope::resolve);
    spec =
        new Overs.Spec(
            binder.bindAll(node.getPartitionList()),
            node.getOrderList().stream().map(key -> Sequences.Key.bind(key, binder)).toList());
    followsClock =
        !spec.order().isEmpty() && ProcessingTime.is(spec.order().get(0).value(), input.plan());
    this.input =
        spec.order().isEmpty()
            ? input
            : ProcessingTime.adoptColumn(input, spec.order().get(0).value());
    pattern = new PatternBinder(node.getPattern());
    earlierValues = new Overs(input.width());
    context =
        new MatchTerms.Context(
            scope,
            new TreeMap<>(String.CASE_INSENSITIVE_ORDER),
            new ArrayList<>(),
            (value, rows) ->
                earlierValues.add(
                    spec,
                    node,
                    Modified.value("PREV", value, true, false, Frame.rows(-rows, -rows))),
            () ->
                earlierValues.add(
                    spec, node, number -> new OverCall.Place(OverCall.Ranking.ROW_NUMBER)));
    SqlNode within = node.getInterval();
    withinMicros =
        within == null
            ? OptionalLong.empty()
            : OptionalLong.of(SpanBinder.positiveMicros(within, "WITHIN"));
  }

  /** The columns of PARTITION BY, and then the measures. */
  public static Relation rows(SqlMatchRecognize node, Function<SqlNode, Relation> from) {
    SqlLiteral rowsPerMatch = node.getRowsPerMatch();
    if (rowsPerMatch != null
        && rowsPerMatch.getValue() == SqlMatchRecognize.RowsPerMatchOption.ALL_ROWS) {
      throw Refusal.unsupported(rowsPerMatch, "ALL ROWS PER MATCH");
    }
    if (node.getStrictStart().booleanValue() || node.getStrictEnd().booleanValue()) {
      throw Refusal.unsupported(node.getPattern(), "^ or $ in a PATTERN");
    }
    return new MatchBinder(node, from.apply(node.getTableRef())).bind();
  }

  private Relation bind() {
    nameVariables();
    List<RowPattern.Variable> variables = define();
    MatchTerms measures = new MatchTerms(context, this::matchTime);
    List<Expression> values = new ArrayList<>();
    node.getMeasureList()
        .forEach(item -> values.add(measures.binder().bind(Calls.withoutAlias(item))));
    Relation rows = earlierValues.apply(input, (value, place) -> value);
    Walk walk =
        new Walk.Match(
            pattern.pattern, variables, List.copyOf(measures.terms), skip(), withinMicros);
    if (withinMicros.isPresent()) {
      requireTime(node, "WITHIN");
    }
    Sequences sequences =
        Sequences.followsTime(rows, spec.order())
            ? Sequences.byTime(rows, spec.partition(), spec.order())
            : Sequences.soonest(rows, spec.partition(), spec.order(), false);
    Relation matches =
        sequences.walk(
            walk,
            context.arguments(),
            Optional.of("MATCH_RECOGNIZE held it back. Use MATCH_ROWTIME()"),
            Refusal.unsupported(node, "a MATCH_RECOGNIZE of live rows that does not follow time")
                .advise(Sequences.whyNotByTime(rows, spec.order())));
    List<TimeRole> roles = new ArrayList<>(matches.roles().subList(0, rows.width()));
    measures.terms.forEach(term -> roles.add(roleOf(term)));
    List<Expression> columns = new ArrayList<>(spec.partition());
    values.forEach(
        value ->
            columns.add(
                value.substitute(term -> matches.plan().column(rows.width() + term.index()))));
    return new Relation(matches.plan(), roles, matches.waits()).project(columns, names());
  }

  private List<String> names() {
    List<SqlNode> names = new ArrayList<>();
    for (SqlNode key : node.getPartitionList()) {
      if (!(key instanceof SqlIdentifier)) {
        throw Refusal.invalid(key, "the PARTITION BY of MATCH_RECOGNIZE takes columns")
            .advise("Name this one in a subquery");
      }
      names.add(key);
    }
    node.getMeasureList().forEach(item -> names.add(((SqlCall) item).operand(1)));
    if (names.isEmpty()) {
      throw Refusal.invalid(
          node, "without PARTITION BY or MEASURES, a match would have no columns");
    }
    return NameLists.ofFields(names);
  }

  private void nameVariables() {
    Map<String, List<Integer>> named = context.variables();
    pattern.variables.forEach(name -> named.put(name, List.of(named.size())));
    named.put("", IntStream.range(0, named.size()).boxed().toList());
    for (SqlNode subset : node.getSubsetList()) {
      SqlIdentifier name = ((SqlCall) subset).operand(0);
      List<Integer> members = new ArrayList<>();
      for (SqlNode member : ((SqlCall) subset).<SqlNodeList>operand(1)) {
        if (!(member instanceof SqlIdentifier variable && variable.isSimple())) {
          throw Refusal.invalid(member, "SUBSET lists pattern variables");
        }
        members.addAll(context.variablesOf(variable));
      }
      if (named.put(name.getSimple(), members) != null) {
        throw Refusal.invalid(name, Refusal.quote(name.getSimple()) + " is named twice");
      }
    }
  }

  /** A variable that is not defined holds for any row. */
  private List<RowPattern.Variable> define() {
    List<SqlCall> definitions = node.getPatternDefList().stream().map(SqlCall.class::cast).toList();
    NameLists.distinct(definitions.stream().map(each -> each.<SqlNode>operand(1)).toList());
    Map<Integer, SqlNode> conditions = new HashMap<>();
    for (SqlCall definition : definitions) {
      conditions.put(
          NameLists.resolve(definition.operand(1), "pattern variable", pattern.variables),
          definition.operand(0));
    }
    return IntStream.range(0, pattern.variables.size())
        .mapToObj(number -> variable(number, conditions.get(number)))
        .toList();
  }

  /** What depends on the row alone is worked out for whole batches, before the search. */
  private RowPattern.Variable variable(int number, @Nullable SqlNode definition) {
    MatchTerms terms =
        new MatchTerms(
            context,
            (unused, call) -> {
              throw Refusal.invalid(call, Functions.name(call) + "() belongs in MEASURES");
            });
    List<Expression> guards = new ArrayList<>();
    List<Expression> others = new ArrayList<>();
    for (Expression conjunct :
        Logic.conjuncts(
            definition == null ? Literals.TRUE : terms.binder().condition(definition))) {
      terms.ofRowAlone(conjunct, number).ifPresentOrElse(guards::add, () -> others.add(conjunct));
    }
    List<Integer> used = Expression.columnsOf(others);
    return new RowPattern.Variable(
        pattern.variables.get(number),
        Numbering.indexAdding(
            guards.isEmpty() ? Literals.TRUE : Logic.and(guards), context.arguments()),
        used.stream().map(terms.terms::get).toList(),
        others.isEmpty() ? Optional.empty() : Optional.of(Logic.and(others).over(used)));
  }

  /** As in Flink, the search goes on at the next row unless told otherwise. */
  private RowPattern.Skip skip() {
    SqlNode after = node.getAfter();
    if (after instanceof SqlCall to) {
      return new RowPattern.Skip(
          to.getKind() == SqlKind.SKIP_TO_FIRST ? RowPattern.Target.FIRST : RowPattern.Target.LAST,
          context.variablesOf(to.operand(0)));
    }
    boolean isPast =
        after instanceof SqlLiteral option
            && option.getValue() == SqlMatchRecognize.AfterOption.SKIP_PAST_LAST_ROW;
    return new RowPattern.Skip(
        isPast ? RowPattern.Target.PAST_LAST_ROW : RowPattern.Target.NEXT_ROW, List.of());
  }

  /** Only in a pattern that follows processing time has a match a processing time of its own. */
  private Expression matchTime(MatchTerms measures, SqlCall call) {
    return followsClock || Functions.name(call).equals("MATCH_ROWTIME")
        ? measures.add(rowTime(call))
        : Clocks.PROCTIME;
  }

  private RowPattern.Term rowTime(SqlCall call) {
    requireTime(call, Functions.name(call) + "()");
    Expression time = spec.order().get(0).value();
    Field result = new Field("MATCH_ROWTIME", time.type());
    if (withinMicros.isEmpty()
        && !PatternBinder.endsOpen(pattern.pattern)
        && input.roleOf(time).isEventTime()) {
      return new RowPattern.Settled(result);
    }
    List<Integer> all = IntStream.range(0, pattern.variables.size()).boxed().toList();
    return new RowPattern.Pick(
        all, Numbering.indexAdding(time, context.arguments()), true, 0, result);
  }

  private TimeRole roleOf(RowPattern.Term term) {
    if (!term.result().name().equals("MATCH_ROWTIME")) {
      return new TimeRole.None("it is a measure. Use MATCH_ROWTIME()");
    }
    boolean isBounded =
        withinMicros.isPresent() && input.roleOf(spec.order().get(0).value()).isEventTime();
    return isBounded || term instanceof RowPattern.Settled
        ? new TimeRole.EventTime()
        : new TimeRole.None(
            "a match may wait for ever for the row after its last. Add WITHIN, and order by an event time");
  }

  private void requireTime(SqlNode place, String feature) {
    if (!Sequences.followsTime(input, spec.order())) {
      throw Refusal.invalid(place, feature + " needs a MATCH_RECOGNIZE that follows time")
          .advise(Sequences.whyNotByTime(input, spec.order()));
    }
  }
}
