<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.strum</groupId>
    <artifactId>benchmarks</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>benchmarks-suites</artifactId>
  <description>The benchmark command, Strum's side of each comparison, and the JMH benchmarks</description>

  <properties>
    <jmh.version>1.37</jmh.version>
    <errorprone.options>-Xep:ArrayRecordComponent:OFF -XepDisableWarningsInGeneratedCode -XepExcludedPaths:.*/(target/generated-|dht-chord/src/test/).* -XepOpt:NullAway:ExcludedFieldAnnotations=org.openjdk.jmh.annotations.Param -XepOpt:NullAway:CustomInitializerAnnotations=org.openjdk.jmh.annotations.Setup</errorprone.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.strum</groupId>
      <artifactId>benchmarks-workloads</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.strum</groupId>
      <artifactId>stream-engine</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.strum</groupId>
      <artifactId>pubsub</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.strum</groupId>
      <artifactId>dht-chord</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.strum</groupId>
      <artifactId>client</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.strum</groupId>
      <artifactId>node</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.openjdk.jmh</groupId>
              <artifactId>jmh-generator-annprocess</artifactId>
              <version>${jmh.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
        <executions>
          <!--
            The simulator is compiled from its source. Main code that needed its test jar would
            fail every build that stops short of the tests, or skips them.
          -->
          <execution>
            <id>default-compile</id>
            <configuration>
              <implicit>class</implicit>
              <compileSourceRoots>
                <root>${project.build.sourceDirectory}</root>
                <root>${project.basedir}/../../dht-chord/src/test/java</root>
                <root>${project.basedir}/../../pubsub/src/test/java</root>
              </compileSourceRoots>
              <includes>
                <include>dev/strum/benchmarks/**/*.java</include>
                <include>dev/strum/ring/simulation/*.java</include>
                <include>dev/strum/ring/catalog/SimulatedCatalog.java</include>
                <include>dev/strum/pubsub/simulation/Conditions.java</include>
                <include>dev/strum/pubsub/simulation/TappedCalls.java</include>
                <include>dev/strum/pubsub/simulation/TrafficTrial.java</include>
              </includes>
              <excludes>
                <exclude>**/*Test.java</exclude>
              </excludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
