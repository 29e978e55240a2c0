package dev.strum.engine.sql.syntax;

import dev.strum.columns.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

/** Lists of names, which ignore case. */
public final class NameLists {
  private NameLists() {}

  public static Set<String> newSet() {
    return new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  }

  /** Where a name first is, or -1. */
  public static int indexOf(String name, List<String> names) {
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).equalsIgnoreCase(name)) {
        return i;
      }
    }
    return -1;
  }

  /** Where a name first is. A refusal calls it an unknown {@code kind}. */
  public static int resolve(SqlIdentifier identifier, String kind, List<String> names) {
    String name = String.join(".", identifier.names);
    int index = identifier.isSimple() ? indexOf(name, names) : -1;
    if (index < 0) {
      throw Refusal.unknown(identifier, kind, name, names);
    }
    return index;
  }

  /** The names of these identifiers, none of which may repeat another. */
  public static List<String> distinct(List<? extends SqlNode> identifiers) {
    Set<String> seen = newSet();
    List<String> names = new ArrayList<>();
    for (SqlNode identifier : identifiers) {
      String name = ((SqlIdentifier) identifier).getSimple();
      if (!seen.add(name)) {
        throw Refusal.invalid(identifier, Refusal.quote(name) + " is named twice");
      }
      names.add(name);
    }
    return names;
  }

  /** As {@link #distinct}, where a field of a ROW goes by its last part. */
  public static List<String> ofFields(List<? extends SqlNode> identifiers) {
    return distinct(
        identifiers.stream()
            .map(SqlIdentifier.class::cast)
            .map(name -> name.getComponent(name.names.size() - 1))
            .toList());
  }

  /** As {@link #distinct}, for a list that is not empty, and must name all columns of something. */
  public static List<String> ofColumns(
      List<? extends SqlNode> identifiers, int columns, String giver) {
    if (identifiers.size() != columns) {
      throw Refusal.invalid(
          identifiers.get(0),
          "the list names %s, but %s gives %s"
              .formatted(Words.count(identifiers.size(), "column"), giver, columns));
    }
    return distinct(identifiers);
  }

  /** Takes the first of name, name0, name1... that is free, as Flink does. */
  public static String takeUnique(String name, Set<String> taken) {
    String unique = name;
    for (int suffix = 0; !taken.add(unique); suffix++) {
      unique = name + suffix;
    }
    return unique;
  }

  /** What Flink calls a column that was given no name. */
  public static String defaultName(int position) {
    return "EXPR$" + position;
  }
}
