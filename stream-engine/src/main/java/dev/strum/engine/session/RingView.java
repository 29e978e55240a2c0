package dev.strum.engine.session;

import dev.strum.engine.plan.Table;
import dev.strum.engine.query.Query;
import dev.strum.engine.rights.Grant;
import dev.strum.engine.rights.Rights;
import dev.strum.engine.session.execution.Cancellation;
import dev.strum.engine.session.execution.OutsideTables;
import dev.strum.engine.session.lasting.Definitions;
import dev.strum.engine.sql.Flow;
import dev.strum.engine.sql.Surroundings;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * A venue as the compiler sees it. Looking for a name starts no ring. A stream that the client has
 * no rights to is out of sight, or errors would tell of its columns.
 */
record RingView(
    Venue venue, OutsideTables outside, Rights rights, boolean snapshot, Cancellation cancellation)
    implements Surroundings {
  @Override
  public boolean isBounded(Table table) {
    return table.isStream() ? snapshot : outside.isBounded(table);
  }

  @Override
  public boolean endsStreams() {
    return !venue.isLasting();
  }

  @Override
  public boolean exportsTo(Table table) {
    if (venue.isLasting()) {
      outside.connectorOf(table).checkDeposit(table);
    }
    return venue.isLasting();
  }

  @Override
  public boolean isRemote(Table table) {
    return !table.isStream() && outside.connectorOf(table).isRemote();
  }

  @Override
  public boolean upserts(Table table) {
    return !table.isStream() && outside.connectorOf(table).upserts(table);
  }

  @Override
  public boolean takesChanges(Table table) {
    return !table.isStream() && outside.connectorOf(table).takesChanges();
  }

  @Override
  public Optional<Table> findStream(String name) {
    Optional<Table> found = ask(engine -> engine.streams().find(name), Optional.empty());
    if (found.isPresent() && !isKnown(found.get())) {
      throw rights.refusal(
          new Grant(Grant.Action.QUERY, Grant.Kind.STREAM, Flow.principalOf(found.get())));
    }
    return found;
  }

  @Override
  public Optional<Table> rejectsOf(Table stream) {
    return Optional.of(venue.engine().streams().rejectsOf(stream));
  }

  @Override
  public List<Table> streams() {
    return ask(engine -> engine.streams().list(), List.<Table>of()).stream()
        .filter(this::isKnown)
        .toList();
  }

  @Override
  public Optional<Flow> findFlow(String query) {
    return ask(engine -> engine.queries().named(query), Optional.<Query>empty())
        .map(Definitions::flowOf);
  }

  @Override
  public List<Flow> flows() {
    return ask(engine -> engine.queries().list(), List.<Query>of()).stream()
        .map(Definitions::flowOf)
        .toList();
  }

  private boolean isKnown(Table stream) {
    return rights.knows(Grant.Kind.STREAM, Flow.principalOf(stream));
  }

  private <T> T ask(Function<Engine, CompletableFuture<T>> question, T withNoRing) {
    return venue.startedEngine().map(question).map(cancellation::await).orElse(withNoRing);
  }
}
