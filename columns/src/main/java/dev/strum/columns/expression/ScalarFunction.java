package dev.strum.columns.expression;

/**
 * The functions that an {@link Expression.Call} may name, with the arguments each takes.
 *
 * <p>Nothing here converts implicitly: the planner casts arguments. A NULL argument gives NULL
 * unless a function says otherwise. "Integer" is any integer type. A span of days or less is a
 * BIGINT of microseconds, and one of months or years a BIGINT of months. A "unit" is a STRING
 * literal: MICROSECOND, MILLISECOND, SECOND, MINUTE, HOUR, DAY, WEEK, MONTH, QUARTER or YEAR.
 */
public enum ScalarFunction {
  // Numbers of the result's type; DECIMALs may differ in precision and scale.
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  MODULO,
  NEGATE,
  ABS,
  SIGN,
  FLOOR,
  CEIL,
  /** A number and an integer count of digits. Halves round away from zero. */
  ROUND,
  /** A number and an integer count of digits. */
  TRUNCATE,

  // Two integers of the result's type.
  BITAND,
  BITOR,
  BITXOR,

  // DOUBLEs to a DOUBLE.
  POWER,
  SQRT,
  CBRT,
  EXP,
  LN,
  LOG2,
  LOG10,
  SIN,
  COS,
  TAN,
  COT,
  ASIN,
  ACOS,
  ATAN,
  ATAN2,
  SINH,
  COSH,
  TANH,
  DEGREES,
  RADIANS,

  // Two values of one type; TIMESTAMPs may differ in precision.
  EQUAL,
  NOT_EQUAL,
  LESS,
  LESS_OR_EQUAL,
  GREATER,
  GREATER_OR_EQUAL,
  /** Never NULL. */
  IS_DISTINCT_FROM,
  /** A value, then one or more values of its type. */
  IN,
  /** Two or more values of the result's type. */
  GREATEST,
  /** Two or more values of the result's type. */
  LEAST,

  // Three-valued logic. An argument is evaluated only for the rows that those before it left open.
  /** Two or more BOOLEANs. */
  AND,
  /** Two or more BOOLEANs. */
  OR,
  NOT,
  /** Never NULL. */
  IS_NULL,
  /** Never NULL. */
  IS_TRUE,
  /** Pairs of a condition and a value, then the value if none holds. */
  CASE,
  COALESCE,
  /** A value for a column, and that column's name. NULL is an error. */
  NOT_NULL,
  /** A value of a subquery, and the BIGINT count of its rows. More than one is an error. */
  SINGLE_VALUE,
  /** The TINYINT code of a {@link dev.strum.columns.RowKind} to its text. */
  ROW_KIND_TEXT,
  /** The text of a {@link dev.strum.columns.RowKind} to its code. */
  ROW_KIND_CODE,

  /** To the result's type. A value that does not convert is an error. */
  CAST,
  /** To the result's type. A value that does not convert gives NULL. */
  TRY_CAST,

  /** The name of an installed class, as a literal, and the arguments of one of its methods. */
  JAVA,

  // Text. Positions count code points from 1.
  /** Text, a pattern, and optionally an escape character. */
  LIKE,
  /** One or more STRINGs. */
  CONCAT,
  /** A separator, then STRINGs; NULLs among those are left out. */
  CONCAT_WS,
  UPPER,
  LOWER,
  INITCAP,
  CHAR_LENGTH,
  /** Text, a start, and optionally a length. */
  SUBSTRING,
  /** Text and a length. */
  LEFT,
  /** Text and a length. */
  RIGHT,
  /** Text and the characters to take from both ends. */
  TRIM,
  /** Text and the characters to take from its start. */
  LTRIM,
  /** Text and the characters to take from its end. */
  RTRIM,
  /** Text, a length and the padding. */
  LPAD,
  /** Text, a length and the padding. */
  RPAD,
  /** Text, what to find, and what to put in its place. */
  REPLACE,
  /** What to find, the text, and optionally where to start. 0 if absent. */
  POSITION,
  /** Text and a count. */
  REPEAT,
  REVERSE,
  /** Text, a separator and an index from 0. NULL past the end. */
  SPLIT_INDEX,
  ASCII,
  CHR,
  /** Text and a regular expression: whether that matches anywhere. */
  REGEXP,
  /** Text, a regular expression, and optionally the number of a group. NULL if nothing matches. */
  REGEXP_EXTRACT,
  /** Text, a regular expression, and the plain text to put in the place of each match. */
  REGEXP_REPLACE,
  /** Text and a regular expression: how many matches there are. */
  REGEXP_COUNT,
  /** Text and a regular expression: where the first match starts, or 0. */
  REGEXP_INSTR,
  /** Text, a pattern of SIMILAR TO, and optionally an escape character. */
  SIMILAR,
  /** Text, the characters to change, and those that they become. */
  TRANSLATE,
  /** A URL, the name of a part, and optionally a key of its query. */
  PARSE_URL,
  /** A format of {@link java.util.Formatter} and its values. NULL if they do not fit. */
  PRINTF,
  /** Text or an integer, to the INT that Flink gives. */
  HASH_CODE,
  /** Text and the name of an algorithm, to hexadecimal digits. */
  DIGEST,
  TO_BASE64,
  FROM_BASE64,
  URL_ENCODE,
  URL_DECODE,
  /** Text, BYTES or an integer. */
  HEX,
  /** Text to BYTES. NULL if it is not hexadecimal. */
  UNHEX,
  /** Text, and the name of a character set, to BYTES. */
  ENCODE,
  /** BYTES, and the name of a character set, to text. */
  DECODE,
  /** Text or BYTES to an INT. */
  OCTET_LENGTH,
  /** An integer. */
  BIN,

  // ARRAY, MAP and ROW. Positions count from 1, and among elements NULL equals NULL.
  /** The elements, the fields, or each key and then its value, of the result's type. Never NULL. */
  NEST,
  /** An ARRAY or a ROW, and an integer position; or a MAP and a key. NULL if there is none. */
  ITEM,
  CARDINALITY,
  /** An ARRAY's only element. More than one is an error. */
  ELEMENT,
  ARRAY_MIN,
  ARRAY_MAX,
  /** An ARRAY and an element, which may be NULL. 0 if absent. */
  ARRAY_POSITION,
  /** An ARRAY and an element, which may be NULL. */
  ARRAY_REMOVE,
  /** One or more ARRAYs, or MAPs, of the result's type. Of equal keys the last stands. */
  ARRAY_CONCAT,
  ARRAY_REVERSE,
  /** An ARRAY, a first position and a last. Negative ones count from the end. */
  ARRAY_SLICE,
  /** An ARRAY, whether it is to rise, and whether NULLs come first. */
  ARRAY_SORT,
  ARRAY_DISTINCT,
  /** Two ARRAYs: the distinct elements of the first that are not in the second. */
  ARRAY_EXCEPT,
  /** Two ARRAYs: the distinct elements of the first that are in the second. */
  ARRAY_INTERSECT,
  /** An ARRAY of STRINGs, a separator, and optionally the text for a NULL. */
  ARRAY_JOIN,
  MAP_KEYS,
  MAP_VALUES,
  MAP_ENTRIES,
  MAP_FROM_ARRAYS,
  /** Text and a separator. */
  SPLIT,
  /** Text, and regular expressions for what stands between entries and inside one. */
  STR_TO_MAP,
  /** Text, a regular expression and the number of a group. */
  REGEXP_EXTRACT_ALL,

  // JSON, as text.
  /**
   * JSON and a path. Then what to give if a lax path finds nothing: whether an error, and if not,
   * which STRING. Then the same for a strict path.
   */
  JSON_VALUE,
  /** As {@link #JSON_VALUE}, and then a wrapper: WITHOUT, CONDITIONAL or UNCONDITIONAL. */
  JSON_QUERY,
  /** As {@link #JSON_VALUE}, with BOOLEANs to give. */
  JSON_EXISTS,
  /** OBJECT, ARRAY or SCALAR; NULL for text that is no JSON. */
  JSON_KIND,
  /** JSON without spaces, and with each object's names in order. */
  JSON,
  /** A value of any type. */
  JSON_STRING,
  /** Whether to leave NULLs out, and then pairs of a name and JSON. */
  JSON_OBJECT,
  /** Whether to leave NULLs out, and then JSON. */
  JSON_ARRAY,
  JSON_QUOTE,
  JSON_UNQUOTE,

  // Time.
  /**
   * No arguments. Whoever evaluates it must first {@link Expression#replace} it by a clock's time.
   */
  NOW,
  /** As {@link #NOW}, unless it has been replaced by the time at which the row arrived. */
  PROCTIME,
  /** The watermark that the row came under, or NULL if there is none. Any argument is ignored. */
  CURRENT_WATERMARK,
  /** A TIMESTAMP and a span in microseconds. */
  ADD_MICROS,
  /** A TIMESTAMP or DATE, and a span in months. */
  ADD_MONTHS,
  /** A unit and two TIMESTAMPs: the whole units from the first to the second, as a BIGINT. */
  TIMESTAMP_DIFF,
  /**
   * A unit, or DOW, ISODOW, DOY, ISOYEAR, DECADE, CENTURY, MILLENNIUM or EPOCH; then a TIMESTAMP.
   */
  EXTRACT,
  /** A unit and a TIMESTAMP. */
  FLOOR_TIME,
  /** A unit and a TIMESTAMP. */
  CEIL_TIME,
  /** Integer year, month, day, hour and minute, and DOUBLE seconds. */
  MAKE_TIMESTAMP,
  /** Integer year, month and day. */
  MAKE_DATE,
  /** Text, and optionally a {@code java.time} pattern. */
  TO_TIMESTAMP,
  /** Text, and optionally a {@code java.time} pattern. */
  TO_DATE,
  /** A BIGINT or DOUBLE since 1970, and the integer digits of a second it counts in: 0, 3 or 6. */
  FROM_EPOCH,
  /** A TIMESTAMP, the name of the zone whose clocks show it, and that of the zone to show it in. */
  CHANGE_ZONE,
  /** A TIMESTAMP, a {@code java.time} pattern, and for an instant the zone to show it in. */
  DATE_FORMAT
}
