package dev.strum.engine.dispatch;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.strum.engine.query.Errands;
import dev.strum.engine.query.Query;
import dev.strum.proto.Advert;
import dev.strum.proto.BoardNews;
import dev.strum.proto.Invitation;
import dev.strum.ring.Async;
import dev.strum.ring.Method;
import dev.strum.ring.Peer;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** A node's part in dispatch: its agent, and the postings of the queries that it coordinates. */
public final class Dispatcher {
  /** The best of so many nodes is nearly as good as the best of all. */
  private static final int USUAL_INVITATIONS = 40;

  private static final int MAX_INVITATIONS = 256;

  private static final Method<Invitation, Advert> INVITE =
      new Method<>("dispatch.invite", Invitation.parser(), Advert.parser(), Duration.ofSeconds(1));

  private final Site site;
  private final Executor workers;
  private final Board board;
  private final Agent agent;
  private final Contests contests;
  private final Map<String, Poster> posters = new HashMap<>();

  private Dispatcher(Site site, Abilities abilities, Executor workers) {
    this.site = site;
    this.workers = workers;
    board = new Board(site);
    agent = new Agent(site.host(), abilities, workers);
    contests = new Contests(site.host(), board, agent);
  }

  /** Answers invitations and claims tasks, until the site's host stops. Any thread may call. */
  public static Dispatcher start(Site site, Abilities abilities, Executor workers) {
    Dispatcher dispatcher = new Dispatcher(site, abilities, workers);
    INVITE.serve(
        site.calls(), Runnable::run, (poster, invitation) -> dispatcher.agent.answer(invitation));
    dispatcher.board.listen(dispatcher::hear);
    Errands errands = new Errands(site.host());
    for (String tag : abilities.tags().named()) {
      var unused = errands.insist(() -> new TagIndex(site.catalog()).enter(tag, site.self().id()));
    }
    return dispatcher;
  }

  public Agent agent() {
    return agent;
  }

  /**
   * Posts a query, and gives a node for each task once all are claimed. That may take for ever, or
   * until the errands are closed. Call it on the host's thread, where it also completes.
   *
   * @param onObstacle hears which task no node can run and why, or that there is none
   */
  public CompletableFuture<List<Peer>> place(
      Tender tender, Errands errands, Consumer<Optional<String>> onObstacle) {
    Poster poster = new Poster(site.host(), board, this::invite, tender, errands, onObstacle);
    posters.put(tender.uniqueName(), poster);
    Runnable forget = () -> posters.remove(tender.uniqueName(), poster);
    errands.ifClosedBefore(poster.placed, () -> site.host().execute(forget));
    poster.begin();
    return poster.placed.whenComplete((nodes, failure) -> forget.run());
  }

  /** Takes a query's posting off the board. Call it on the host's thread. */
  public CompletableFuture<Boolean> withdraw(String uniqueName) {
    posters.remove(uniqueName);
    return board.remove(uniqueName);
  }

  /**
   * Asks nodes what they could do for a query, and leaves out those that do not answer within a
   * second. Call it on the host's thread, where it also completes. It does not fail.
   */
  public CompletableFuture<List<Offer>> ask(List<Peer> nodes, Query query) {
    return ask(nodes, Tender.invitationTo(query));
  }

  /** As {@link #ask}, for a query that requires nothing. */
  public CompletableFuture<List<Offer>> survey(List<Peer> nodes) {
    return ask(nodes, Invitation.getDefaultInstance());
  }

  /** What a query's posting would warn of, were it made now. Any thread may ask. */
  public CompletableFuture<Optional<String>> warning(Tender tender) {
    return completedFuture(tender)
        .thenComposeAsync(same -> invite(tender, 1), site.host())
        .thenApplyAsync(
            offers -> new Posting(Postings.draft(tender, offers).build()).warning(), workers);
  }

  /** By name. Any thread may ask. */
  public CompletableFuture<List<Posting>> postings() {
    return board
        .list()
        .thenApplyAsync(
            entries -> entries.stream().map(Board::postingOf).map(Posting::new).toList(), workers);
  }

  private void hear(BoardNews news) {
    contests.hear(news);
    Poster poster = posters.get(news.getName());
    if (poster != null) {
      poster.hear(news);
    }
  }

  /** There are enough nodes for each task of the widest stage to have its own. */
  private CompletableFuture<List<Offer>> invite(Tender tender, int widening) {
    int wanted = Math.min(Math.max(USUAL_INVITATIONS, tender.width()) * widening, MAX_INVITATIONS);
    return new Neighbourhood(site, tender, wanted)
        .find()
        .thenCompose(nodes -> ask(nodes, tender.invitation()));
  }

  private CompletableFuture<List<Offer>> ask(List<Peer> nodes, Invitation invitation) {
    return Async.all(
            nodes.stream()
                .filter(site.failures()::isAlive)
                .map(node -> ask(node, invitation))
                .toList())
        .thenApplyAsync(
            answers -> answers.stream().flatMap(Optional::stream).toList(), site.host());
  }

  /** This node's own answer is waited for, however busy it is. */
  private CompletableFuture<Optional<Offer>> ask(Peer node, Invitation invitation) {
    CompletableFuture<Advert> answer =
        node.id().equals(site.self().id())
            ? agent.answer(invitation)
            : INVITE.call(site.calls(), node, invitation);
    return answer.handle((advert, failure) -> Optional.ofNullable(advert).map(Offer::new));
  }
}
