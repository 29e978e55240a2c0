package dev.strum.engine.session;

import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.Query;
import dev.strum.engine.sql.Flow;
import dev.strum.engine.sql.Surroundings;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A venue as the compiler sees it. Looking for a name starts no ring. */
record RingView(Venue venue, OutsideTables outside, boolean snapshot, Cancellation cancellation)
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
      venue.engine().exports().check(table);
    }
    return venue.isLasting();
  }

  @Override
  public Optional<Table> findStream(String name) {
    return ask(engine -> engine.streams().find(name), Optional.empty());
  }

  @Override
  public Optional<Table> rejectsOf(Table stream) {
    return Optional.of(venue.engine().streams().rejectsOf(stream));
  }

  @Override
  public List<Table> streams() {
    return ask(engine -> engine.streams().list(), List.of());
  }

  @Override
  public Optional<Flow> findFlow(String query) {
    return ask(engine -> engine.queries().named(query), Optional.<Query>empty())
        .map(RingView::flowOf);
  }

  @Override
  public List<Flow> flows() {
    return ask(engine -> engine.queries().list(), List.<Query>of()).stream()
        .map(RingView::flowOf)
        .toList();
  }

  static Flow flowOf(Query query) {
    return new Flow(
        query.name(),
        query.sql(),
        scans(query.stages()).stream().map(read -> read.scan().table()).toList(),
        query.target().name(),
        !query.ownsTarget() || query.export().isPresent());
  }

  static List<Stage.Read> scans(List<Stage> stages) {
    return stages.stream()
        .map(Stage::origin)
        .filter(Stage.Read.class::isInstance)
        .map(Stage.Read.class::cast)
        .toList();
  }

  private <T> T ask(Function<Engine, CompletableFuture<T>> question, T withNoRing) {
    return venue.startedEngine().map(question).map(cancellation::await).orElse(withNoRing);
  }
}
