package dev.strum.engine.sql.query;

import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.relation.Namespace;
import dev.strum.engine.sql.relation.Query;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;

/** Hints after a table's name. Only OPTIONS can change the rows, so the others are passed over. */
final class Hints {
  private Hints() {}

  static Query read(SqlCall hinted, Namespace namespace, Consumer<Table> checkTable) {
    SqlIdentifier name = hinted.operand(0);
    Namespace.Entry entry = namespace.get(name);
    Map<String, String> options = options(hinted.<SqlNodeList>operand(1));
    if (options.isEmpty()) {
      return entry.read(name);
    }
    if (!(entry instanceof Namespace.DeclaredTable declared) || declared.table().isStream()) {
      throw Refusal.invalid(name, "the hint OPTIONS applies to a table, not to a view or a stream");
    }
    Table table = declared.table().withOptions(options);
    Refusal.check(name.getParserPosition(), () -> checkTable.accept(table));
    return new Namespace.DeclaredTable(table).read(name);
  }

  private static Map<String, String> options(SqlNodeList hints) {
    Map<String, String> options = new LinkedHashMap<>();
    for (SqlNode node : hints) {
      if (node instanceof SqlHint hint && hint.getName().equalsIgnoreCase("OPTIONS")) {
        if (hint.getOptionFormat() != SqlHint.HintOptionFormat.KV_LIST) {
          throw Refusal.invalid(hint, "the hint OPTIONS takes a list of 'key' = 'value'");
        }
        hint.getOptionKVPairs()
            .forEach((key, value) -> options.put(key.toLowerCase(Locale.ROOT), value));
      }
    }
    return options;
  }
}
