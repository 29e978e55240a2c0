package dev.strum.node.mqtt;

import static dev.strum.node.mqtt.Violation.require;

import com.google.common.base.Throwables;
import dev.strum.columns.UserException;
import dev.strum.engine.rights.Rights;
import dev.strum.node.door.Strangers;
import dev.strum.pubsub.RefusedException;
import dev.strum.pubsub.session.Client;
import dev.strum.pubsub.session.Delivery;
import dev.strum.pubsub.session.Greeting;
import dev.strum.pubsub.session.Session;
import dev.strum.ring.Async;
import dev.strum.ring.Outcomes;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.mqtt.MqttConnectMessage;
import io.netty.handler.codec.mqtt.MqttIdentifierRejectedException;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttUnacceptableProtocolVersionException;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * One client's connection, from its first packet to its end, on the door's thread. Packets take
 * effect in order: while one waits for the ring, those behind it wait too, and no more are read.
 */
final class Connection extends ChannelInboundHandlerAdapter implements Client {
  private static final Duration CONNECT_LIMIT = Duration.ofSeconds(10);

  private final Services services;
  private final Consumer<String> log;
  private final Framer framer;
  private final Queue<MqttMessage> waiting = new ArrayDeque<>(0);

  @SuppressWarnings("NullAway.Init")
  private ChannelHandlerContext context;

  @SuppressWarnings("NullAway.Init")
  private Outlet outlet;

  /** Null until the client has been accepted. */
  private @Nullable Dialogue dialogue;

  private Rights rights = Rights.NONE;
  private String name = "a client";
  private boolean isBlocked;
  private boolean hasEnded;

  Connection(Services services, Framer framer, Consumer<String> log) {
    this.services = services;
    this.framer = framer;
    this.log = log;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext added) {
    context = added;
    outlet = new Outlet(added);
    added.pipeline().addBefore(added.name(), null, watchdog(CONNECT_LIMIT));
  }

  @Override
  public void channelRead(ChannelHandlerContext unused, Object decoded) {
    MqttMessage packet = (MqttMessage) decoded;
    framer.onDecoded(packet);
    if (isBlocked) {
      waiting.add(packet);
    } else {
      handle(packet);
    }
  }

  /** Answers cost less now, while the socket is still in the processor's cache. */
  @Override
  public void channelReadComplete(ChannelHandlerContext unused) {
    outlet.flush();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext unused) {
    if (hasRoom() && dialogue != null) {
      dialogue.onRoom();
    }
  }

  /** A goodbye may be among the packets that wait. */
  @Override
  public void channelInactive(ChannelHandlerContext unused) {
    if (!isBlocked) {
      end();
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext unused, Object event) {
    if (event instanceof IdleStateEvent && !isBlocked) {
      end(Reason.SILENT, "it sent nothing for too long");
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext unused, Throwable thrown) {
    Throwable cause = Throwables.getRootCause(thrown);
    if (cause instanceof Violation violation) {
      end(violation.reason(), Async.describe(violation));
    } else if (Throwables.getCausalChain(thrown).stream()
        .anyMatch(SSLException.class::isInstance)) {
      end(Reason.PROTOCOL_ERROR, "its TLS failed, as it does if it does not trust the certificate");
    } else if (!(cause instanceof IOException)) {
      end(Reason.FAULT, "the node failed: " + cause);
    } else if (context.channel().isActive()) {
      var unusedClosing = context.close();
    }
  }

  @Override
  public void execute(Runnable work) {
    context.executor().execute(() -> guard(work));
  }

  @Override
  public boolean hasRoom() {
    return !hasEnded && context.channel().isWritable();
  }

  /** A session may have subscribed under a token with more rights than this one. */
  @Override
  public boolean send(Delivery delivery, long nowMicros) {
    return rights.mayReceive(delivery.event().topic()) && outlet.publish(delivery, nowMicros);
  }

  @Override
  public void send(Step step, int packetId) {
    outlet.step(step, packetId);
  }

  @Override
  public void refuse(int qos, int packetId, String cause) {
    if (outlet.isVersion5()) {
      outlet.refuse(qos, packetId, cause);
    } else {
      end(Reason.QUOTA_EXCEEDED, cause);
    }
  }

  @Override
  public void dismiss(Dismissal dismissal, String cause) {
    end(Reason.of(dismissal), cause);
    if (dismissal == Dismissal.TOO_SLOW && outlet.holdsLargeMessage()) {
      // The node needs that memory now, and the reason could only follow the message.
      var unused = context.close();
    }
  }

  private void handle(MqttMessage packet) {
    try {
      if (hasEnded) {
        return;
      }
      if (packet.decoderResult().isFailure()) {
        onUndecodable(packet);
      } else if (dialogue == null) {
        onConnect((MqttConnectMessage) packet);
      } else {
        converse(dialogue, packet);
      }
    } finally {
      ReferenceCountUtil.release(packet);
    }
  }

  private void converse(Dialogue accepted, MqttMessage packet) {
    CompletableFuture<?> handled = accepted.handle(packet);
    if (accepted.hasSaidGoodbye()) {
      end();
    } else if (outlet.isOverwhelmed()) {
      end(Reason.QUOTA_EXCEEDED, "it goes on sending, and reads nothing");
    } else if (!handled.isDone()) {
      block();
      Outcomes.on(this, handled, done -> unblock(), failure -> unblock());
    }
  }

  private void onUndecodable(MqttMessage packet) {
    Throwable failure = packet.decoderResult().cause();
    Reason reason = Reason.MALFORMED_PACKET;
    if (failure instanceof MqttUnacceptableProtocolVersionException) {
      reason = Reason.UNSUPPORTED_VERSION;
    } else if (failure instanceof MqttIdentifierRejectedException) {
      reason = Reason.CLIENT_ID_INVALID;
    }
    end(reason, String.valueOf(failure.getMessage()));
  }

  private void onConnect(MqttConnectMessage packet) {
    outlet.setVersion5(Terms.isVersion5(packet));
    outlet.limitTo(Terms.maxPacketBytes(packet));
    Terms terms = Terms.of(packet);
    name = "the client '" + terms.greeting().clientId() + "'";
    require(
        services.cover().suffices(context.channel()),
        Reason.NOT_AUTHORIZED,
        "MQTT from this address needs TLS; see 'strum node --plain-mqtt'");
    block();
    Outcomes.on(
        this,
        services.guard().admit(Terms.tokenOf(packet), context.channel()),
        granted -> onAdmitted(granted, terms),
        this::reject);
  }

  private void onAdmitted(Rights granted, Terms terms) {
    rights = granted;
    Strangers.accept(context.channel());
    Greeting greeting = terms.greetingOf(rights);
    Outcomes.on(
        this,
        services.sessions().open(greeting, this),
        session -> onSession(session, greeting, terms),
        this::reject);
  }

  private void reject(Throwable failure) {
    Throwable cause = Async.cause(failure);
    Reason reason = cause instanceof RefusedException ? Reason.QUOTA_EXCEEDED : Reason.BUSY;
    end(cause instanceof UserException ? Reason.BAD_TOKEN : reason, Async.describe(failure));
  }

  private void onSession(Session session, Greeting greeting, Terms terms) {
    if (hasEnded) {
      session.close(false, greeting.expirySeconds());
      return;
    }
    dialogue = new Dialogue(session, greeting, rights, outlet, this, services);
    if (context.channel().isActive()) {
      Duration silence = Duration.ofSeconds(terms.keepAliveSeconds()).multipliedBy(3).dividedBy(2);
      context.pipeline().replace(IdleStateHandler.class, null, watchdog(silence));
    }
    outlet.accept(terms, session.isResumed());
    session.start();
    unblock();
  }

  private void block() {
    isBlocked = true;
    context.channel().config().setAutoRead(false);
  }

  private void unblock() {
    isBlocked = false;
    while (!isBlocked && !waiting.isEmpty()) {
      handle(waiting.remove());
    }
    if (isBlocked) {
      return;
    }
    if (context.channel().isActive()) {
      // The client is not to blame for the time in which it was not read.
      context.pipeline().get(IdleStateHandler.class).resetReadTimeout();
      context.channel().config().setAutoRead(true);
    } else {
      end();
    }
  }

  private void end(Reason reason, String cause) {
    if (hasEnded) {
      return;
    }
    if (dialogue == null) {
      outlet.setVersion5(framer.isVersion5());
      outlet.reject(reason, cause);
    } else {
      outlet.disconnect(reason, cause);
    }
    if (reason != Reason.STOPPING) {
      log.accept("disconnected " + name + ": " + cause);
    }
    end();
  }

  private void end() {
    if (hasEnded) {
      return;
    }
    hasEnded = true;
    isBlocked = false;
    framer.shut();
    waiting.forEach(ReferenceCountUtil::release);
    waiting.clear();
    if (dialogue != null) {
      dialogue.close();
    }
    outlet.close();
    context.channel().config().setAutoRead(true);
  }

  private void guard(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException failure) {
      exceptionCaught(context, failure);
    }
  }

  /** Zero is no limit. It stands behind the decoder, and so counts only whole packets. */
  private static IdleStateHandler watchdog(Duration silence) {
    return new IdleStateHandler(silence.toMillis(), 0, 0, TimeUnit.MILLISECONDS);
  }
}
