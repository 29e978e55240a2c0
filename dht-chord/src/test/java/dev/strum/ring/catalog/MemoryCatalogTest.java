package dev.strum.ring.catalog;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.strum.ring.NodeId;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryCatalogTest extends CatalogContract {
  private static final ByteString LARGEST = ByteString.copyFrom(new byte[Catalog.MAX_VALUE_BYTES]);

  private final MemoryCatalog store = new MemoryCatalog();

  @Override
  protected NodeId id(int node) {
    return new NodeId(node + 1);
  }

  @Override
  protected Catalog catalog(int node) {
    return store.viewFrom(id(node));
  }

  /** With enough writes, the arc forgets what came between the pages. */
  @ParameterizedTest
  @ValueSource(ints = {0, 5})
  void aListingIsOfOneMomentThoughWritesComeBetweenItsPages(int largeWrites) {
    Catalog writer = catalog(0);
    List<Key> keys =
        IntStream.range(100, 999)
            .mapToObj(i -> new Key("pages", "key" + i))
            .filter(key -> key.arc(Arcs.USUAL_COUNT) == 0)
            .limit(4)
            .toList();
    keys.forEach(key -> writer.put(key, LARGEST).join());
    Arcs meddling =
        (arc, request) -> {
          if (!request.getScan().getAfterName().isEmpty() && writer.delete(keys.get(0)).join()) {
            writer.put(keys.get(1), copyFromUtf8("new")).join();
            IntStream.range(0, largeWrites).forEach(i -> writer.put(keys.get(3), LARGEST).join());
          }
          return store.ask(arc, request);
        };

    Listing listing = new CatalogClient(meddling, Arcs.USUAL_COUNT, id(1), -1).list("pages").join();

    assertThat(listing.entries()).hasSize(3);
    assertThat(listing).isEqualTo(writer.list("pages").join());
  }

  @Test
  void keysStayInTheirArcsFromOneVersionToTheNext() {
    assertThat(List.of("a", "b", "c", "d"))
        .map(name -> new Key("streams", name).arc(Arcs.USUAL_COUNT))
        .containsExactly(3, 7, 3, 2);
  }
}
