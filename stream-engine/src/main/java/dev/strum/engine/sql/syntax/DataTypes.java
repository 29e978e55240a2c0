package dev.strum.engine.sql.syntax;

import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCollectionTypeNameSpec;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlMapTypeNameSpec;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlRowTypeNameSpec;
import org.apache.calcite.sql.SqlTypeNameSpec;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Reads the names of types. */
public final class DataTypes {
  private static final int DEFAULT_DECIMAL_PRECISION = 10;
  private static final int MAX_DECLARED_TIMESTAMP_PRECISION = 9;
  private static final List<String> NAMES =
      List.of(
          "BOOLEAN",
          "TINYINT",
          "SMALLINT",
          "INT",
          "INTEGER",
          "BIGINT",
          "FLOAT",
          "DOUBLE",
          "DECIMAL",
          "STRING",
          "VARCHAR",
          "CHAR",
          "BYTES",
          "DATE",
          "TIME",
          "TIMESTAMP");

  private DataTypes() {}

  public static Type of(SqlDataTypeSpec spec) {
    String name = name(spec);
    SqlTypeNameSpec form = spec.getTypeNameSpec();
    if (form instanceof SqlCollectionTypeNameSpec collection) {
      Type element =
          of(new SqlDataTypeSpec(collection.getElementTypeName(), spec.getParserPosition()));
      return checkDepth(name.equals("ARRAY") ? Type.array(element) : Type.multiset(element), spec);
    }
    if (form instanceof SqlMapTypeNameSpec map) {
      return checkDepth(Type.map(of(map.getKeyType()), of(map.getValType())), spec);
    }
    if (form instanceof SqlRowTypeNameSpec row) {
      List<Schema.Field> fields = new ArrayList<>();
      for (String field : NameLists.distinct(row.getFieldNames())) {
        fields.add(new Schema.Field(field, of(row.getFieldTypes().get(fields.size()))));
      }
      return checkDepth(Type.row(fields), spec);
    }
    return switch (name) {
      case "BOOLEAN" -> Type.BOOLEAN;
      case "TINYINT" -> Type.TINYINT;
      case "SMALLINT" -> Type.SMALLINT;
      case "INTEGER" -> Type.INT;
      case "BIGINT" -> Type.BIGINT;
      case "FLOAT", "REAL" -> Type.FLOAT;
      case "DOUBLE" -> Type.DOUBLE;
      case "DECIMAL" -> decimal(spec);
      case "STRING", "VARCHAR", "CHAR" -> Type.STRING;
      case "DATE" -> Type.DATE;
      case "TIMESTAMP" -> timestamp(spec);
      case "TIMESTAMP_WITH_LOCAL_TIME_ZONE" -> Type.instant(timestamp(spec).precision());
      case "TIMESTAMP_TZ" -> throw Refusal.unsupported(spec, "the type TIMESTAMP WITH TIME ZONE");
      case "TIME" -> Type.timeOfDay(Math.min(precision(spec, 0), Type.MAX_TIMESTAMP_PRECISION));
      case "BYTES", "BINARY", "VARBINARY" -> Type.BYTES;
      case "VARIANT" -> throw Refusal.unsupported(spec, "the type " + name);
      default -> throw Refusal.unknown(spec, "type", name, NAMES);
    };
  }

  public static Type checkDepth(Type type, SqlNode node) {
    if (type.depth() > Type.MAX_DEPTH) {
      throw tooDeep(node.getParserPosition());
    }
    return type;
  }

  public static Refusal tooDeep(SqlParserPos place) {
    return Limits.exceeded(
        place, "ARRAY, MAP and ROW may stand " + Type.MAX_DEPTH + " deep inside one another");
  }

  public static String name(SqlDataTypeSpec spec) {
    return String.join(".", spec.getTypeName().names).toUpperCase(Locale.ROOT);
  }

  /** The first number in a type's parentheses, or {@code absent}. */
  public static int precision(SqlDataTypeSpec spec, int absent) {
    return spec.getTypeNameSpec() instanceof SqlBasicTypeNameSpec basic && basic.getPrecision() >= 0
        ? basic.getPrecision()
        : absent;
  }

  private static Type decimal(SqlDataTypeSpec spec) {
    int precision = precision(spec, DEFAULT_DECIMAL_PRECISION);
    int declaredScale =
        spec.getTypeNameSpec() instanceof SqlBasicTypeNameSpec basic ? basic.getScale() : 0;
    int scale = declaredScale == RelDataType.SCALE_NOT_SPECIFIED ? 0 : declaredScale;
    if (precision < 1 || precision > Type.MAX_DECIMAL_PRECISION || scale < 0 || scale > precision) {
      throw Refusal.invalid(
          spec,
          "a DECIMAL has a precision from 1 to "
              + Type.MAX_DECIMAL_PRECISION
              + " and a scale from 0 to its precision");
    }
    return Type.decimal(precision, scale);
  }

  private static Type timestamp(SqlDataTypeSpec spec) {
    int precision = precision(spec, Type.MAX_TIMESTAMP_PRECISION);
    if (precision > MAX_DECLARED_TIMESTAMP_PRECISION) {
      throw Refusal.invalid(
          spec, "a TIMESTAMP has a precision from 0 to " + MAX_DECLARED_TIMESTAMP_PRECISION);
    }
    return Type.timestamp(Math.min(precision, Type.MAX_TIMESTAMP_PRECISION));
  }
}
