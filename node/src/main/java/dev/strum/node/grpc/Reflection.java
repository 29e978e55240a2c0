package dev.strum.node.grpc;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Descriptors.GenericDescriptor;
import dev.strum.proto.api.BackupPiece;
import dev.strum.proto.api.Messages;
import dev.strum.proto.api.SqlRequest;
import io.grpc.reflection.v1.ServerReflectionRequest;
import io.grpc.reflection.v1.ServerReflectionResponse;
import io.vertx.grpc.common.GrpcStatus;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Describes the services to tools such as grpcurl. The files import nothing and have no extensions,
 * so one file answers any question about a symbol.
 */
final class Reflection {
  /** Both versions have the same messages, and many tools know only the older. */
  static final List<String> PACKAGES = List.of("grpc.reflection.v1", "grpc.reflection.v1alpha");

  private static final List<FileDescriptor> FILES =
      List.of(
          SqlRequest.getDescriptor().getFile(),
          Messages.getDescriptor().getFile(),
          BackupPiece.getDescriptor().getFile());

  private Reflection() {}

  static void serve(Call<ServerReflectionRequest, ServerReflectionResponse> call) {
    call.listen(
        request -> {
          // A client that reads no answers may ask no more.
          call.pause();
          call.write(answer(request)).onComplete(written -> call.resume());
        },
        call::succeed,
        () -> {});
  }

  private static ServerReflectionResponse answer(ServerReflectionRequest request) {
    var response = ServerReflectionResponse.newBuilder().setOriginalRequest(request);
    switch (request.getMessageRequestCase()) {
      case LIST_SERVICES ->
          FILES.stream()
              .flatMap(file -> file.getServices().stream())
              .map(GenericDescriptor::getFullName)
              .forEach(
                  name ->
                      response.getListServicesResponseBuilder().addServiceBuilder().setName(name));
      case FILE_BY_FILENAME ->
          giveFile(response, file -> file.getName().equals(request.getFileByFilename()));
      case FILE_CONTAINING_SYMBOL ->
          giveFile(
              response,
              file ->
                  symbols(file)
                      .map(GenericDescriptor::getFullName)
                      .anyMatch(request.getFileContainingSymbol()::equals));
      default -> giveFile(response, file -> false);
    }
    return response.build();
  }

  private static void giveFile(
      ServerReflectionResponse.Builder response, Predicate<FileDescriptor> isWanted) {
    FILES.stream()
        .filter(isWanted)
        .findFirst()
        .ifPresentOrElse(
            file ->
                response
                    .getFileDescriptorResponseBuilder()
                    .addFileDescriptorProto(file.toProto().toByteString()),
            () ->
                response
                    .getErrorResponseBuilder()
                    .setErrorCode(GrpcStatus.NOT_FOUND.code)
                    .setErrorMessage("Strum's services have no such file, symbol or extension"));
  }

  private static Stream<GenericDescriptor> symbols(FileDescriptor file) {
    return Stream.of(
            file.getServices().stream(),
            file.getServices().stream().flatMap(service -> service.getMethods().stream()),
            file.getEnumTypes().stream(),
            file.getMessageTypes().stream().flatMap(Reflection::symbols))
        .flatMap(symbols -> symbols);
  }

  private static Stream<GenericDescriptor> symbols(Descriptor message) {
    return Stream.of(
            Stream.of(message),
            message.getFields().stream(),
            message.getEnumTypes().stream(),
            message.getNestedTypes().stream().flatMap(Reflection::symbols))
        .flatMap(symbols -> symbols);
  }
}
