package dev.strum.engine.sql.sequence;

import dev.strum.engine.sql.expression.SpanBinder;
import dev.strum.engine.sql.function.Functions;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;

/** The arguments of a window or a table function, whether given by position or by name. */
public final class Parameters {
  private static final long MICROS_PER_MILLI = 1_000;

  /** The parameters that may be left out, which come last. */
  private static final List<String> OPTIONAL = List.of("OFFSET", "METHOD");

  final String function;
  private final SqlCall call;
  private final List<String> names;
  private final Map<String, SqlNode> arguments = new HashMap<>();

  public Parameters(SqlCall call, String function, List<String> names) {
    this.call = call;
    this.function = function;
    this.names = names;
    if (call.operandCount() > names.size()) {
      throw misuse(call, "has too many arguments");
    }
    for (int i = 0; i < call.operandCount(); i++) {
      SqlNode argument = call.operand(i);
      String name = names.get(i);
      if (argument instanceof SqlCall named && named.getKind() == SqlKind.ARGUMENT_ASSIGNMENT) {
        name = names.get(NameLists.resolve(named.operand(1), "argument of " + function, names));
        argument = named.operand(0);
      }
      if (arguments.put(name, argument) != null) {
        throw misuse(argument, "is given its " + name + " twice");
      }
    }
  }

  public boolean has(String name) {
    return arguments.containsKey(name);
  }

  public SqlNode get(String name) {
    SqlNode argument = arguments.get(name);
    if (argument == null) {
      throw misuse(call, "lacks its " + name);
    }
    return argument;
  }

  /** The table or query, without any PARTITION BY. */
  public SqlNode data() {
    SqlNode data = get("DATA");
    SqlNode rows =
        data.getKind() == SqlKind.SET_SEMANTICS_TABLE ? ((SqlCall) data).operand(0) : data;
    if (!rows.isA(SqlKind.QUERY)) {
      throw Refusal.invalid(
          rows, function + " takes TABLE name, or a query in parentheses, as its data");
    }
    return rows;
  }

  /** The names after the data's PARTITION BY. */
  public List<SqlNode> partition() {
    if (!(get("DATA") instanceof SqlCall data && data.getKind() == SqlKind.SET_SEMANTICS_TABLE)) {
      return List.of();
    }
    if (!data.<SqlNodeList>operand(2).isEmpty()) {
      throw Refusal.invalid(data.<SqlNodeList>operand(2).get(0), function + " takes no ORDER BY");
    }
    return data.<SqlNodeList>operand(1);
  }

  /** The names in a DESCRIPTOR, of which there must be from one to so many. */
  public List<SqlNode> descriptor(String name, String what, int most) {
    if (get(name) instanceof SqlCall columns
        && Functions.name(columns).equals("DESCRIPTOR")
        && columns.operandCount() >= 1
        && columns.operandCount() <= most
        && columns.getOperandList().stream().allMatch(SqlIdentifier.class::isInstance)) {
      return columns.getOperandList();
    }
    throw Refusal.invalid(get(name), function + " takes its " + what + " as DESCRIPTOR(column)");
  }

  public long positiveMicros(String name) {
    return wholeMillis(name, SpanBinder.positiveMicros(get(name), subject(name)));
  }

  long micros(String name) {
    return wholeMillis(name, SpanBinder.fixedMicros(get(name), subject(name)));
  }

  String subject(String name) {
    return "the " + name.toLowerCase(Locale.ROOT) + " of " + function;
  }

  private long wholeMillis(String name, long micros) {
    if (micros % MICROS_PER_MILLI != 0) {
      throw Refusal.invalid(get(name), subject(name) + " must be a whole number of milliseconds");
    }
    return micros;
  }

  private Refusal misuse(SqlNode node, String fault) {
    Map<Boolean, List<String>> optional =
        names.stream().collect(Collectors.partitioningBy(OPTIONAL::contains));
    String others = String.join(", ", optional.getOrDefault(true, List.of()));
    return Refusal.invalid(node, function + " " + fault)
        .advise(
            "It takes "
                + String.join(", ", optional.getOrDefault(false, List.of()))
                + (others.isEmpty() ? "" : " and, if wanted, " + others));
  }
}
