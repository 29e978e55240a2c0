package dev.strum.node.door;

import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;

/**
 * One session's share of the SQL that a node may hold: its running script, and the tables and views
 * that it has declared. Text is measured before it is parsed. One thread uses it at a time.
 */
final class SqlWords {
  /** Of the text as a whole. The lexer takes ten bytes for each, and copies long words. */
  private static final int BYTES_AS_ONE_WORD = 20;

  private final Quota quota;
  private long ofScript;
  private long ofDeclarations;

  SqlWords(Quota quota) {
    this.quota = quota;
  }

  /**
   * Counts a script in.
   *
   * @throws UserException if it could never fit
   * @throws BusyException if it does not fit beside those of other sessions
   */
  void beginScript(ByteString text) {
    long words = count(text);
    if (words + ofDeclarations > Capacity.SQL_WORDS) {
      throw new UserException(
          UserException.Category.LIMIT_EXCEEDED,
          ("with the session's declarations, the script is over the limit of %d words and signs;"
                  + " send it in parts, or give the node more --memory")
              .formatted(Capacity.SQL_WORDS));
    }
    quota.take(words);
    ofScript = words;
  }

  /** Goes on counting one of the script's statements after it, unless it only replaces a value. */
  void keep(String declaration) {
    if (!declaration.regionMatches(true, 0, "SET", 0, "SET".length())) {
      long words = Math.min(ofScript, count(ByteString.copyFromUtf8(declaration)));
      ofScript -= words;
      ofDeclarations += words;
    }
  }

  void endScript() {
    quota.giveBack(ofScript);
    ofScript = 0;
  }

  void forgetAll() {
    quota.giveBack(ofDeclarations);
    ofDeclarations = 0;
  }

  /** Words and signs, also in quotes and comments. Long text counts by its length, if more. */
  private static long count(ByteString text) {
    long words = 0;
    boolean isInWord = false;
    for (ByteString.ByteIterator bytes = text.iterator(); bytes.hasNext(); ) {
      byte next = bytes.nextByte();
      boolean isLetter = next < 0 || next == '_' || Character.isLetterOrDigit(next);
      if (isLetter ? !isInWord : next > ' ') {
        words++;
      }
      isInWord = isLetter;
    }
    return Math.max(words, text.size() / BYTES_AS_ONE_WORD);
  }
}
