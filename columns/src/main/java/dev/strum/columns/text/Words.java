package dev.strum.columns.text;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;

/** A few ASCII words, which text can be matched against in any case without being decoded. */
final class Words {
  private final byte[][] words;

  Words(String... lowerCaseWords) {
    words =
        Arrays.stream(lowerCaseWords).map(word -> word.getBytes(US_ASCII)).toArray(byte[][]::new);
  }

  boolean contains(byte[] text, int from, int to) {
    for (byte[] word : words) {
      if (word.length == to - from && matches(word, text, from)) {
        return true;
      }
    }
    return false;
  }

  private static boolean matches(byte[] word, byte[] text, int from) {
    for (int i = 0; i < word.length; i++) {
      if (Character.toLowerCase(text[from + i]) != word[i]) {
        return false;
      }
    }
    return true;
  }
}
