<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.strum</groupId>
    <artifactId>strum</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>client</artifactId>
  <description>The Java client of a ring</description>

  <dependencies>
    <dependency>
      <groupId>dev.strum</groupId>
      <artifactId>columns</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.strum</groupId>
      <artifactId>proto</artifactId>
    </dependency>
    <dependency>
      <groupId>io.vertx</groupId>
      <artifactId>vertx-grpc-client</artifactId>
    </dependency>
    <dependency>
      <groupId>io.vertx</groupId>
      <artifactId>vertx-grpc-server</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
