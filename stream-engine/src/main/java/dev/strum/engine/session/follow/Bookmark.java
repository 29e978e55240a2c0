package dev.strum.engine.session.follow;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.strum.columns.UserException;
import dev.strum.engine.session.execution.Script;
import dev.strum.engine.stream.Position;
import dev.strum.proto.session.Cursor;
import java.util.List;

/**
 * A place in the rows of a SELECT that follows streams, which means the same on every node. To go
 * on from it is to read from its positions, and to pass over the rows that were given since.
 *
 * @param script a hash of the script's text
 * @param statement the SELECT's number in the script
 * @param subject a hash of the streams that it reads and the columns that it gives
 * @param places one for each partition of each read
 */
public record Bookmark(int script, int statement, long subject, List<Place> places) {
  private static final int FORMAT = 1;

  /** A position, and how many rows the SELECT has given from there. */
  public record Place(Position position, long rowsGiven) {}

  public static Bookmark parse(ByteString bytes, Script script) {
    Cursor cursor;
    try {
      cursor = Cursor.parseFrom(bytes);
    } catch (InvalidProtocolBufferException garbled) {
      throw refusal("the cursor is not one that Strum gave");
    }
    if (cursor.getFormat() != FORMAT) {
      throw refusal("the cursor is not one that this version of Strum gave");
    }
    if (cursor.getScript() != script.text().hashCode() || script.snapshot()) {
      throw refusal("the cursor belongs to another script");
    }
    return new Bookmark(
        cursor.getScript(),
        cursor.getStatement(),
        cursor.getSubject(),
        cursor.getPlacesList().stream()
            .map(
                place ->
                    new Place(
                        new Position(place.getOffset(), place.getWatermark()),
                        Math.max(place.getRowsGiven(), 0)))
            .toList());
  }

  static UserException refusal(String cause) {
    return new UserException(
        UserException.Category.INVALID_QUERY, "the query cannot be resumed: " + cause);
  }

  ByteString at(List<Place> now) {
    Cursor.Builder cursor =
        Cursor.newBuilder()
            .setFormat(FORMAT)
            .setScript(script)
            .setStatement(statement)
            .setSubject(subject);
    for (Place place : now) {
      cursor
          .addPlacesBuilder()
          .setOffset(place.position.offset())
          .setWatermark(place.position.watermark())
          .setRowsGiven(place.rowsGiven);
    }
    return cursor.build().toByteString();
  }
}
