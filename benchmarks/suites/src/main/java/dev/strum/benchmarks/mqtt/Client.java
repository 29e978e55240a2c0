package dev.strum.benchmarks.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Arrays;

/**
 * As much of an MQTT 3.1.1 client as a load needs. It shares two cores with the broker, and a
 * library's would cost more than the broker does. Every packet is shorter than 128 bytes.
 */
public final class Client implements Closeable {
  public static final int PUBLISH = 0x30;
  public static final int PUBACK = 0x40;

  private static final int CONNECT = 0x10;
  private static final int SUBSCRIBE = 0x82;
  private static final byte[] ACCEPTED = {0x20, 2, 0, 0};
  private static final byte LEVEL = 4;
  private static final byte CLEAN_SESSION = 2;
  private static final short KEEP_ALIVE_SECONDS = 600;

  public interface Handler {
    /** The packet's body lies at the buffer's position. */
    void onPacket(int header, ByteBuffer body) throws IOException;
  }

  private final SocketChannel channel;
  private final ByteBuffer input;
  private final ByteBuffer output;

  /** Asks for a clean session, and does not wait for it. */
  public Client(int port, String id, int bufferBytes) throws IOException {
    input = ByteBuffer.allocateDirect(bufferBytes);
    output = ByteBuffer.allocateDirect(bufferBytes);
    channel = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    byte[] protocol = text("MQTT");
    byte[] name = text(id);
    begin(CONNECT, protocol.length + 4 + name.length)
        .put(protocol)
        .put(LEVEL)
        .put(CLEAN_SESSION)
        .putShort(KEEP_ALIVE_SECONDS)
        .put(name);
    flush();
  }

  public void awaitAcceptance() throws IOException {
    expect(ACCEPTED);
  }

  public static byte[] text(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return ByteBuffer.allocate(2 + bytes.length).putShort((short) bytes.length).put(bytes).array();
  }

  public void subscribe(String filter, int qos) throws IOException {
    byte[] name = text(filter);
    begin(SUBSCRIBE, 3 + name.length).putShort((short) 1).put(name).put((byte) qos);
    expect(new byte[] {(byte) 0x90, 3, 0, 1, (byte) qos});
  }

  void register(Selector selector, Object attachment) throws IOException {
    channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, attachment);
  }

  /** Gives the buffer for a packet's body. */
  public ByteBuffer begin(int header, int bodyBytes) {
    return output.put((byte) header).put((byte) bodyBytes);
  }

  /** The windows are smaller than a socket's buffers, so this hardly ever has to try again. */
  public void flush() throws IOException {
    output.flip();
    while (output.hasRemaining()) {
      channel.write(output);
    }
    output.clear();
  }

  /** Reads once, and hands over the packets that are whole. */
  public void read(Handler handler) throws IOException {
    if (channel.read(input) < 0) {
      throw new EOFException("the broker closed a connection");
    }
    input.flip();
    while (input.remaining() >= 2 && input.remaining() >= 2 + input.get(input.position() + 1)) {
      int header = Byte.toUnsignedInt(input.get());
      int end = input.get() + input.position();
      handler.onPacket(header, input);
      input.position(end);
    }
    input.compact();
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  private void expect(byte[] answer) throws IOException {
    flush();
    byte[] given = channel.socket().getInputStream().readNBytes(answer.length);
    if (!Arrays.equals(given, answer)) {
      throw new IOException("the broker refused, with " + Arrays.toString(given));
    }
  }
}
