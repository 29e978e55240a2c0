package dev.strum.columns.codec;

import java.nio.ByteBuffer;

/**
 * How whole numbers are spelled: as distances from the least of them, in as few bytes as the
 * greatest needs. It is written {@code width:u8 inThousands:u8 least:i64}, ahead of the distances.
 *
 * @param inThousands whether distances are counted in thousands, as suits times in milliseconds
 */
record Scale(int width, boolean inThousands, long least) {
  static final int BYTES = 2 + Long.BYTES;
  static final long THOUSAND = 1000;

  static Scale spanning(long least, long greatest) {
    return new Scale(widthBytes(greatest - least), false, least);
  }

  /** For numbers that are all some thousands apart, and less than half the range of a long. */
  static Scale spanningThousands(long least, long greatest) {
    return new Scale(widthBytes((greatest - least) / THOUSAND), true, least);
  }

  /** Checks that so many numbers follow it. */
  static Scale read(ByteBuffer in, int rows) {
    Scale scale = new Scale(in.get(), in.get() != 0, in.getLong());
    Packed.require((long) rows * scale.width <= in.remaining(), "it is cut short");
    if (Integer.bitCount(scale.width) != 1 || scale.width > Long.BYTES) {
      throw Packed.damaged("width " + scale.width);
    }
    return scale;
  }

  /** What it takes with so many numbers. */
  long bytes(int rows) {
    return BYTES + (long) rows * width;
  }

  void writeTo(ByteBuffer out) {
    out.put((byte) width).put((byte) (inThousands ? 1 : 0)).putLong(least);
  }

  /** At a width of eight bytes the numbers are stored as they are, in one bulk copy. */
  void write(long[] numbers, int count, ByteBuffer out) {
    int start = out.position();
    switch (width) {
      case Byte.BYTES -> {
        for (int i = 0; i < count; i++) {
          out.put(start + i, (byte) distance(numbers[i]));
        }
      }
      case Short.BYTES -> {
        for (int i = 0; i < count; i++) {
          out.putShort(start + i * Short.BYTES, (short) distance(numbers[i]));
        }
      }
      case Integer.BYTES -> {
        for (int i = 0; i < count; i++) {
          out.putInt(start + i * Integer.BYTES, (int) distance(numbers[i]));
        }
      }
      default -> out.asLongBuffer().put(numbers, 0, count);
    }
    out.position(start + count * width);
  }

  void read(ByteBuffer in, long[] numbers, int count) {
    int start = in.position();
    long unit = inThousands ? THOUSAND : 1;
    switch (width) {
      case Byte.BYTES -> {
        for (int i = 0; i < count; i++) {
          numbers[i] = least + unit * Byte.toUnsignedLong(in.get(start + i));
        }
      }
      case Short.BYTES -> {
        for (int i = 0; i < count; i++) {
          numbers[i] = least + unit * Short.toUnsignedLong(in.getShort(start + i * Short.BYTES));
        }
      }
      case Integer.BYTES -> {
        for (int i = 0; i < count; i++) {
          numbers[i] = least + unit * Integer.toUnsignedLong(in.getInt(start + i * Integer.BYTES));
        }
      }
      default -> in.asLongBuffer().get(numbers, 0, count);
    }
    in.position(start + count * width);
  }

  private long distance(long number) {
    return inThousands ? (number - least) / THOUSAND : number - least;
  }

  private static int widthBytes(long unsignedRange) {
    if (unsignedRange >>> Integer.SIZE != 0) {
      return Long.BYTES;
    }
    if (unsignedRange >>> Short.SIZE != 0) {
      return Integer.BYTES;
    }
    return unsignedRange >>> Byte.SIZE != 0 ? Short.BYTES : Byte.BYTES;
  }
}
