package dev.strum.client;

import dev.strum.columns.UserException;
import dev.strum.proto.api.MembersRequest;
import dev.strum.proto.api.MembersResponse;
import io.vertx.core.Context;
import io.vertx.grpc.common.ServiceMethod;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The addresses at which a ring may be reached, best first. Any thread may call. */
final class Nodes {
  private static final int MAX_PORT = 65_535;

  private final Context network;
  private final List<String> given;
  private final Optional<Token> token;
  private final List<Call<?, ?>> calls = new ArrayList<>();
  private List<String> addresses;
  private boolean closed;

  Nodes(Context network, List<String> given, Optional<Token> token) {
    this.token = token;
    this.network = network;
    this.given = List.copyOf(given);
    addresses = given.stream().distinct().toList();
  }

  static void checkAddress(String text) {
    try {
      URI parsed = new URI("//" + text);
      if (text.equals(parsed.getHost() + ":" + parsed.getPort())
          && parsed.getPort() >= 1
          && parsed.getPort() <= MAX_PORT) {
        return;
      }
    } catch (URISyntaxException malformed) {
      // Refused below, like any other text that is no address.
    }
    throw new UserException(
        UserException.Category.BAD_OPTION,
        "'" + text + "' is not HOST:PORT, such as 127.0.0.1:7400");
  }

  synchronized List<String> addresses() {
    return addresses;
  }

  /** Starts a call on the best node, once that has shown that it serves. */
  <Q, A> Call<Q, A> call(ServiceMethod<A, Q> method) throws NodeLost {
    return start(greetBest(), method);
  }

  /** Learns the ring's present members from the best node, and gives its address. */
  String greetBest() throws NodeLost {
    String address = addresses().get(0);
    try (Call<MembersRequest, MembersResponse> call = start(address, Wire.MEMBERS)) {
      call.send(MembersRequest.getDefaultInstance());
      learn(
          address,
          call.receive().getMembersList().stream()
              .map(MembersResponse.Member::getAddress)
              .toList());
    }
    return address;
  }

  /** Leaves a node until all others have been tried. */
  synchronized void demote(String address) {
    List<String> reordered = new ArrayList<>(addresses);
    if (reordered.remove(address)) {
      reordered.add(address);
    }
    addresses = List.copyOf(reordered);
  }

  /** Fails all calls, now and later, so that no one is left waiting for the network's thread. */
  synchronized void close() {
    closed = true;
    calls.forEach(call -> call.end(closure()));
  }

  private synchronized <Q, A> Call<Q, A> start(String address, ServiceMethod<A, Q> method) {
    if (closed) {
      throw closure();
    }
    Call<Q, A> call = Call.start(network, address, token, method);
    calls.removeIf(Call::hasEnded);
    calls.add(call);
    return call;
  }

  private static StrumException closure() {
    return new StrumException("the client is closed");
  }

  /** New members come before the old, among which the latest to be lost stay last. */
  private synchronized void learn(String best, List<String> members) {
    List<String> known = addresses;
    addresses =
        Stream.of(
                Stream.of(best),
                members.stream().filter(member -> !known.contains(member)),
                known.stream().filter(old -> members.contains(old) || given.contains(old)))
            .flatMap(some -> some)
            .distinct()
            .toList();
  }
}
