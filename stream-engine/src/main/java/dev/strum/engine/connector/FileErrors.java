package dev.strum.engine.connector;

import dev.strum.columns.UserException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.NoSuchFileException;

/** Puts failures of files into words. Some of the JDK's say no more than the path. */
public final class FileErrors {
  private FileErrors() {}

  public static UserException of(String attempt, IOException failure) {
    return new UserException(UserException.Category.BAD_FILE, attempt + ": " + cause(failure));
  }

  public static UserException of(String attempt, IOException failure, String advice) {
    return new UserException(
        UserException.Category.BAD_FILE, attempt + ": " + cause(failure) + "; " + advice);
  }

  private static String cause(IOException failure) {
    String message = String.valueOf(failure.getMessage());
    if (failure instanceof NoSuchFileException) {
      return "no such file or folder (" + message + ")";
    } else if (failure instanceof AccessDeniedException) {
      return "permission denied (" + message + ")";
    } else if (failure instanceof FileAlreadyExistsException) {
      return "a file is in the way (" + message + ")";
    } else if (failure instanceof FileSystemLoopException) {
      return "a link leads in a circle (" + message + ")";
    }
    return message;
  }
}
