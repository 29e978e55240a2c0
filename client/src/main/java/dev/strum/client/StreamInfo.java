package dev.strum.client;

import com.google.protobuf.ByteString;
import dev.strum.columns.Schema;
import java.util.Map;

/**
 * A stream, as it was when it was described.
 *
 * @param id tells it from an earlier or later stream of the same name
 * @param columns those that a producer sends, which leaves out computed and hidden ones
 * @param options the WITH clause, with its keys in lower case
 * @param definition all of the declaration, in the form that the engine stores
 */
public record StreamInfo(
    String name, long id, Schema columns, Map<String, String> options, ByteString definition) {}
