package dev.strum.columns.expression;

import dev.strum.columns.Column;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.expression.Expression.Call;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongBinaryOperator;

/** Compiles simplified expressions for their values. */
final class Nodes {
  private Nodes() {}

  static Node compile(Expression expression) {
    if (expression instanceof Expression.Reference reference) {
      int index = reference.index();
      return (batch, rows) -> rows.of(batch.column(index));
    }
    if (expression instanceof Expression.Literal literal) {
      return new Constant(literal);
    }
    Call call = (Call) expression;
    return switch (call.function()) {
      case AND -> new Connective(compile(call.arguments()), false);
      case OR -> new Connective(compile(call.arguments()), true);
      case CASE -> Conditionals.caseWhen(call);
      case COALESCE -> Conditionals.coalesce(call);
      case CURRENT_WATERMARK ->
          (batch, rows) -> watermark(batch.watermark(), call.type(), rows.count());
      case NOW, PROCTIME ->
          throw new UserException(
              UserException.Category.UNSUPPORTED, call.function() + "() cannot stand here");
      case IS_TRUE -> truth(Filters.compile(call, true));
      case SIMILAR,
          REGEXP,
          REGEXP_EXTRACT,
          REGEXP_REPLACE,
          REGEXP_COUNT,
          REGEXP_INSTR,
          DIGEST,
          PARSE_URL ->
          Memo.of(call, costly -> apply(kernel(costly), costly));
      default -> Narrowing.node(call, plain -> apply(kernel(plain), plain));
    };
  }

  static List<Node> compile(List<Expression> expressions) {
    List<Node> nodes = new ArrayList<>();
    for (Expression expression : expressions) {
      nodes.add(compile(expression));
    }
    return nodes;
  }

  private static Node apply(Kernel kernel, Call call) {
    List<Node> arguments = compile(Criteria.operands(call));
    return (batch, rows) -> kernel.apply(new Operands(call, arguments, batch, rows));
  }

  private static Kernel kernel(Call call) {
    boolean approximate = call.type().layout() == Type.Layout.DOUBLE;
    return switch (call.function()) {
      case ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO, NEGATE, ABS, SIGN, FLOOR, CEIL ->
          approximate ? DoubleArithmetic.kernel(call) : ExactArithmetic.kernel(call);
      case ROUND, TRUNCATE -> approximate ? DoubleRounding::apply : ExactArithmetic.kernel(call);
      case POWER, SQRT, CBRT, EXP, LN, LOG2, LOG10, DEGREES, RADIANS ->
          DoubleArithmetic.kernel(call);
      case SIN, COS, TAN, COT, ASIN, ACOS, ATAN, ATAN2, SINH, COSH, TANH ->
          DoubleArithmetic.kernel(call);
      case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL, IN, LIKE ->
          truth(Criteria.of(call));
      case NOT -> Nodes::not;
      case IS_NULL -> Nodes::isNull;
      case NOT_NULL -> Nodes::notNull;
      case SINGLE_VALUE -> Nodes::singleValue;
      case ROW_KIND_TEXT -> RowKinds::texts;
      case ROW_KIND_CODE -> RowKinds::codes;
      case IS_DISTINCT_FROM -> Nodes::isDistinct;
      case GREATEST -> operands -> Conditionals.extreme(operands, 1);
      case LEAST -> operands -> Conditionals.extreme(operands, -1);
      case JAVA -> new JavaCall(call);
      case CAST, TRY_CAST -> Casts.kernel(call);
      case ADD_MICROS, ADD_MONTHS, TIMESTAMP_DIFF, EXTRACT, FLOOR_TIME, CEIL_TIME ->
          TimeArithmetic.kernel(call);
      case MAKE_TIMESTAMP, MAKE_DATE, TO_TIMESTAMP, TO_DATE, FROM_EPOCH, CHANGE_ZONE, DATE_FORMAT ->
          TimeConversions.kernel(call);
      case SIMILAR,
          REGEXP,
          REGEXP_EXTRACT,
          REGEXP_EXTRACT_ALL,
          REGEXP_REPLACE,
          REGEXP_COUNT,
          REGEXP_INSTR ->
          RegularExpressions.kernel(call);
      case CHAR_LENGTH, POSITION, SUBSTRING, LEFT, RIGHT, TRIM, LTRIM, RTRIM, SPLIT_INDEX ->
          Excerpts.kernel(call);
      case PRINTF -> new Printf();
      case DIGEST,
          HASH_CODE,
          TO_BASE64,
          FROM_BASE64,
          URL_ENCODE,
          URL_DECODE,
          HEX,
          UNHEX,
          ENCODE,
          DECODE,
          OCTET_LENGTH,
          BIN ->
          Encodings.kernel(call);
      case NEST, ITEM, CARDINALITY, ELEMENT, ARRAY_MIN, ARRAY_MAX, ARRAY_POSITION ->
          NestedAccess.kernel(call);
      case ARRAY_REMOVE,
          ARRAY_CONCAT,
          ARRAY_REVERSE,
          ARRAY_SLICE,
          ARRAY_SORT,
          ARRAY_DISTINCT,
          ARRAY_EXCEPT,
          ARRAY_INTERSECT,
          MAP_KEYS,
          MAP_VALUES,
          MAP_ENTRIES,
          MAP_FROM_ARRAYS ->
          new Rearrangement(call);
      case ARRAY_JOIN, SPLIT, STR_TO_MAP -> Splits.kernel(call);
      case JSON_VALUE, JSON_QUERY, JSON_EXISTS -> new JsonSearch(call);
      case JSON_KIND, JSON, JSON_STRING, JSON_OBJECT, JSON_ARRAY, JSON_QUOTE, JSON_UNQUOTE ->
          JsonTexts.kernel(call);
      case PARSE_URL -> (RowFunction) Urls::part;
      case BITAND -> bits((left, right) -> left & right);
      case BITOR -> bits((left, right) -> left | right);
      case BITXOR -> bits((left, right) -> left ^ right);
      default -> TextFunctions.kernel(call);
    };
  }

  private static Kernel truth(Criterion criterion) {
    return operands -> {
      int size = operands.size();
      Rows matches = criterion.select(operands, Rows.first(size), true, new int[size]);
      return operands.result(ones(matches, size));
    };
  }

  private static Node truth(Filter filter) {
    return (batch, rows) -> {
      Rows matches = filter.select(batch, rows, new int[rows.count()]);
      return rows.of(LongColumn.of(ones(matches, batch.size())));
    };
  }

  private static long[] ones(Rows rows, int size) {
    long[] truths = new long[size];
    int[] positions = rows.positions();
    for (int i = 0; i < rows.count(); i++) {
      truths[positions[i]] = 1;
    }
    return truths;
  }

  private static Kernel bits(LongBinaryOperator operator) {
    return operands -> {
      long[] left = operands.longs(0);
      long[] right = operands.longs(1);
      long[] results = new long[operands.size()];
      for (int row = 0; row < results.length; row++) {
        results[row] = operator.applyAsLong(left[row], right[row]);
      }
      return operands.result(results);
    };
  }

  private static Column watermark(long watermark, Type type, int size) {
    if (!Micros.inRange(watermark)) {
      return Column.ofNulls(type, size);
    }
    long[] times = new long[size];
    Arrays.fill(times, Micros.floor(watermark, Micros.step(type)));
    return LongColumn.of(times);
  }

  private static Column not(Operands operands) {
    long[] values = operands.longs(0);
    long[] truths = new long[operands.size()];
    for (int row = 0; row < truths.length; row++) {
      truths[row] = values[row] ^ 1;
    }
    return operands.result(truths);
  }

  private static Column isNull(Operands operands) {
    Column column = operands.column(0);
    long[] truths = new long[operands.size()];
    for (int row = 0; row < truths.length; row++) {
      truths[row] = column.isNull(row) ? 1 : 0;
    }
    return LongColumn.of(truths);
  }

  private static Column notNull(Operands operands) {
    if (operands.column(0).hasNull()) {
      throw new UserException(
          UserException.Category.BAD_VALUE,
          "the column " + operands.bytes(1).string(0) + " is declared NOT NULL, and is given NULL");
    }
    return operands.column(0);
  }

  private static Column singleValue(Operands operands) {
    LongColumn counts = (LongColumn) operands.column(1);
    for (int row = 0; row < operands.size(); row++) {
      if (!counts.isNull(row) && counts.values()[row] > 1) {
        throw new UserException(
            UserException.Category.BAD_VALUE,
            "a subquery that stands as one value gives " + counts.values()[row] + " rows");
      }
    }
    return operands.column(0);
  }

  private static Column isDistinct(Operands operands) {
    Column left = operands.column(0);
    Column right = operands.column(1);
    long[] truths = new long[operands.size()];
    for (int row = 0; row < truths.length; row++) {
      truths[row] = left.compare(row, right, row) != 0 ? 1 : 0;
    }
    return LongColumn.of(truths);
  }
}
