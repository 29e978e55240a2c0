package dev.strum.engine.sql.parser;

import dev.strum.columns.UserException.Category;
import dev.strum.engine.plan.Move;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.syntax.Syntax;
import dev.strum.pubsub.topic.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Reads the statements that change a stream, a query or a topic. */
record AlterParser(Grammar grammar, DeclarationParser declarations) {
  Syntax alter() {
    grammar.refuse("", "ALTER TABLE", "ALTER VIEW");
    grammar.expect("ALTER");
    if (grammar.accept("QUERY")) {
      SqlIdentifier query = grammar.name();
      if (!grammar.accept("RECOMPUTE")) {
        return new Syntax.MoveTasks(query, move());
      }
      grammar.expect("FROM");
      SqlNode from = grammar.expression();
      grammar.expect("TO");
      return new Syntax.Recompute(query, from, grammar.expression());
    }
    if (grammar.accept("TOPIC")) {
      return alterTopic();
    }
    if (!grammar.accept("STREAM")) {
      throw grammar.expected("STREAM, QUERY or TOPIC");
    }
    SqlIdentifier stream = grammar.name();
    if (grammar.accept("ADVANCE")) {
      grammar.expect("TO");
      return new Syntax.Advance(stream, grammar.expression());
    }
    if (grammar.accept("SET")) {
      return new Syntax.SetOptions(stream, declarations.optionList());
    }
    grammar.refuse("ALTER STREAM ... ", "DROP", "MODIFY", "RENAME", "RESET", "ADD WATERMARK");
    if (grammar.accept("ADD COLUMN") || grammar.accept("ADD")) {
      List<SqlNode> primaryKey = new ArrayList<>();
      Syntax add =
          new Syntax.AddColumn(
              stream, grammar.accept("IF NOT EXISTS"), declarations.column(primaryKey));
      if (!primaryKey.isEmpty()) {
        throw Refusal.invalid(
            primaryKey.get(0), "a stream's PRIMARY KEY is fixed when it is created");
      }
      return add;
    }
    throw grammar.expected("ADVANCE TO, ADD COLUMN or SET");
  }

  private Syntax alterTopic() {
    SqlParserPos place = grammar.place();
    String topic = grammar.text();
    try {
      Topics.check(topic);
    } catch (IllegalArgumentException malformed) {
      throw new Refusal(Category.BAD_VALUE, place, String.valueOf(malformed.getMessage()));
    }
    grammar.expect("SET");
    SqlParserPos optionsPlace = grammar.place();
    Map<String, String> options = declarations.optionList();
    String mode = options.getOrDefault("mode", "").toLowerCase(Locale.ROOT);
    if (options.size() != 1 || !(mode.equals("mesh") || mode.equals("tree"))) {
      throw new Refusal(
          Category.BAD_OPTION, optionsPlace, "a topic's one option is 'mode' = 'mesh' or 'tree'");
    }
    return new Syntax.SetTopicMode(topic, mode.equals("mesh"));
  }

  private Move move() {
    if (grammar.accept("MIGRATE TASK")) {
      int task = grammar.wholeNumber();
      grammar.expect("TO");
      return new Move.Migrate(task, grammar.text());
    }
    if (grammar.accept("SPLIT TASK")) {
      return new Move.Split(
          grammar.wholeNumber(),
          grammar.accept("TO") ? Optional.of(grammar.text()) : Optional.empty());
    }
    if (grammar.accept("MERGE TASKS")) {
      int survivor = grammar.wholeNumber();
      grammar.expect(",");
      return new Move.Merge(survivor, grammar.wholeNumber());
    }
    throw grammar.expected("MIGRATE TASK, SPLIT TASK, MERGE TASKS or RECOMPUTE");
  }
}
