package dev.strum.node.limits;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.primitives.Bytes;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.List;

/** A client of MQTT 5 whose packets are put together by hand, so that each has an exact size. */
final class MqttClient {
  static final byte[] NONE = {};

  private static final byte[] PACKET_ID = {0, 1};

  private final Socket socket;

  MqttClient(SmallNode node) throws IOException {
    socket = node.connect(node.mqttPort);
  }

  static MqttClient connected(SmallNode node) throws Exception {
    return new MqttClient(node).ask(connect("", NONE));
  }

  static byte[] connect(String id, byte[] properties) throws IOException {
    return packet(0x10, text("MQTT"), new byte[] {5, 2, 0, 0}, sized(properties), text(id));
  }

  static byte[] connectWithWill(String id, String will) throws IOException {
    byte[] flags = {5, 6, 0, 0, 0};
    return packet(0x10, text("MQTT"), flags, text(id), sized(NONE), text("will"), text(will));
  }

  static byte[] publish(String topic, byte[] properties, int payloadBytes) throws IOException {
    return packet(0x32, text(topic), PACKET_ID, sized(properties), new byte[payloadBytes]);
  }

  static byte[] subscribe(List<String> filters) throws IOException {
    byte[][] entries =
        filters.stream().map(name -> Bytes.concat(text(name), new byte[1])).toArray(byte[][]::new);
    return packet(0x82, PACKET_ID, sized(NONE), Bytes.concat(entries));
  }

  static byte[] userProperty(String value) {
    return Bytes.concat(new byte[] {0x26}, text("k"), text(value));
  }

  static byte[] alias(int alias) {
    return new byte[] {0x23, (byte) (alias >> 8), (byte) alias};
  }

  MqttClient send(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
    return this;
  }

  MqttClient ask(byte[] packet) throws Exception {
    return send(packet).expectSuccess();
  }

  /** Reads a CONNACK, a PUBACK, a SUBACK or a DISCONNECT. */
  MqttClient expectSuccess() throws Exception {
    InputStream input = socket.getInputStream();
    int type = input.read() >> 4;
    if (type < 0) {
      throw new Refused("closed");
    }
    byte[] body = input.readNBytes(CodedInputStream.readRawVarint32(input.read(), input));
    int code =
        switch (type) {
          case 2 -> body[1];
          case 4 -> body.length > 2 ? body[2] : 0;
          case 9 -> body[body.length - 1];
          default -> body[0];
        };
    if (code < 0) {
      throw new Refused("0x%02X %s".formatted(code & 0xFF, new String(body, ISO_8859_1)));
    }
    return this;
  }

  private static byte[] packet(int first, byte[]... fields) throws IOException {
    return Bytes.concat(new byte[] {(byte) first}, sized(Bytes.concat(fields)));
  }

  /** MQTT writes a length as Protobuf does. */
  private static byte[] sized(byte[] bytes) throws IOException {
    byte[] sized = new byte[CodedOutputStream.computeByteArraySizeNoTag(bytes)];
    CodedOutputStream.newInstance(sized).writeByteArrayNoTag(bytes);
    return sized;
  }

  private static byte[] text(String text) {
    byte[] length = {(byte) (text.length() >> 8), (byte) text.length()};
    return Bytes.concat(length, text.getBytes(ISO_8859_1));
  }
}
