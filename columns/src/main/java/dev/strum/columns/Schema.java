package dev.strum.columns;

import java.util.List;
import java.util.stream.Collectors;

/** The names and types of a row's columns, in order. */
public record Schema(List<Field> fields) {
  /** One named column. */
  public record Field(String name, Type type) {}

  public Schema {
    fields = List.copyOf(fields);
  }

  public static Schema of(Field... fields) {
    return new Schema(List.of(fields));
  }

  public int size() {
    return fields.size();
  }

  public Field field(int index) {
    return fields.get(index);
  }

  public List<String> names() {
    return fields.stream().map(Field::name).toList();
  }

  public List<Type> types() {
    return fields.stream().map(Field::type).toList();
  }

  @Override
  public String toString() {
    return fields.stream()
        .map(field -> field.name() + " " + field.type())
        .collect(Collectors.joining(", ", "(", ")"));
  }
}
