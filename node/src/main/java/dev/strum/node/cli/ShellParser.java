package dev.strum.node.cli;

import java.util.Locale;
import java.util.Map;
import org.jline.reader.EOFError;
import org.jline.reader.ParsedLine;
import org.jline.reader.impl.DefaultParser;

/** Tells the shell when an entry is whole, and which word is being typed. */
final class ShellParser extends DefaultParser {
  enum Kind {
    NOTHING,
    UNFINISHED,
    SQL,
    HELP,
    QUIT
  }

  /** What ends the quotes and comments in which a semicolon is just a character. */
  private static final Map<String, String> CLOSERS =
      Map.of("'", "'", "`", "`", "/*", "*/", "--", "\n");

  ShellParser() {
    setQuoteChars(new char[0]);
    setEscapeChars(new char[0]);
  }

  static Kind kindOf(String entry) {
    return switch (entry.strip().toLowerCase(Locale.ROOT)) {
      case "help", "help;", "?", "\\?" -> Kind.HELP;
      case "quit", "quit;", "exit", "exit;", "\\q" -> Kind.QUIT;
      default -> kindOfSql(entry + "\n");
    };
  }

  private static Kind kindOfSql(String text) {
    Kind kind = Kind.NOTHING;
    for (int at = 0; at < text.length(); at++) {
      char next = text.charAt(at);
      String opener = openerAt(text, at);
      if (!opener.isEmpty()) {
        String closer = CLOSERS.getOrDefault(opener, "");
        int end = text.indexOf(closer, at + opener.length());
        if (end < 0) {
          return Kind.UNFINISHED;
        }
        at = end + closer.length() - 1;
      }
      boolean isComment = opener.length() == 2;
      if (!isComment && !Character.isWhitespace(next)) {
        kind = next == ';' ? Kind.SQL : Kind.UNFINISHED;
      }
    }
    return kind;
  }

  private static String openerAt(String text, int at) {
    return CLOSERS.keySet().stream().filter(each -> text.startsWith(each, at)).findAny().orElse("");
  }

  @Override
  public ParsedLine parse(String line, int cursor, ParseContext context) {
    if (context == ParseContext.ACCEPT_LINE && kindOf(line) == Kind.UNFINISHED) {
      throw new EOFError(-1, cursor, "the statement has no semicolon yet");
    }
    return super.parse(line, cursor, context);
  }

  @Override
  public boolean isDelimiterChar(CharSequence buffer, int position) {
    char character = buffer.charAt(position);
    return !Character.isLetterOrDigit(character) && character != '_' && character != '`';
  }
}
