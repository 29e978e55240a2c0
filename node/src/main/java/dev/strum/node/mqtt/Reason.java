package dev.strum.node.mqtt;

import dev.strum.pubsub.session.Client;
import io.netty.handler.codec.mqtt.MqttConnectReturnCode;
import java.util.Optional;

/** Why the node ends a connection, with the codes that say so. */
enum Reason {
  MALFORMED_PACKET(0x81, 0x81),
  PROTOCOL_ERROR(0x82, 0x82),
  FAULT(0x83, 0x83),
  UNSUPPORTED_VERSION(0x84, 0x82),
  CLIENT_ID_INVALID(0x85, 0x82),
  BAD_TOKEN(0x86, 0x87),
  NOT_AUTHORIZED(0x87, 0x87),
  BUSY(0x89, 0x89),
  STOPPING(0x88, 0x8B),
  BAD_AUTHENTICATION_METHOD(0x8C, 0x82),
  SILENT(0x80, 0x8D),
  TAKEN_OVER(0x80, 0x8E),
  TOPIC_FILTER_INVALID(0x82, 0x8F),
  TOPIC_NAME_INVALID(0x90, 0x90),
  TOPIC_ALIAS_INVALID(0x82, 0x94),
  PACKET_TOO_LARGE(0x95, 0x95),
  QUOTA_EXCEEDED(0x97, 0x97);

  private final byte connackCode;
  final byte disconnectCode;

  Reason(int connackCode, int disconnectCode) {
    this.connackCode = (byte) connackCode;
    this.disconnectCode = (byte) disconnectCode;
  }

  static Reason of(Client.Dismissal dismissal) {
    return switch (dismissal) {
      case TAKEN_OVER -> TAKEN_OVER;
      case TOO_SLOW -> QUOTA_EXCEEDED;
      case RING_UNAVAILABLE -> BUSY;
      case NODE_STOPPING -> STOPPING;
    };
  }

  /** Before version 5 few refusals have a code, and the rest get no answer. */
  Optional<MqttConnectReturnCode> refusal(boolean isVersion5) {
    if (isVersion5) {
      return Optional.of(MqttConnectReturnCode.valueOf(connackCode));
    }
    return switch (this) {
      case UNSUPPORTED_VERSION ->
          Optional.of(MqttConnectReturnCode.CONNECTION_REFUSED_UNACCEPTABLE_PROTOCOL_VERSION);
      case CLIENT_ID_INVALID ->
          Optional.of(MqttConnectReturnCode.CONNECTION_REFUSED_IDENTIFIER_REJECTED);
      case BAD_TOKEN ->
          Optional.of(MqttConnectReturnCode.CONNECTION_REFUSED_BAD_USER_NAME_OR_PASSWORD);
      case NOT_AUTHORIZED -> Optional.of(MqttConnectReturnCode.CONNECTION_REFUSED_NOT_AUTHORIZED);
      case BUSY, STOPPING, QUOTA_EXCEEDED ->
          Optional.of(MqttConnectReturnCode.CONNECTION_REFUSED_SERVER_UNAVAILABLE);
      default -> Optional.empty();
    };
  }
}
