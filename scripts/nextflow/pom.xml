<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>imputiq</groupId>
  <artifactId>pinned-nextflow</artifactId>
  <version>1</version>
  <dependencies>
    <!-- The Groovy that this Nextflow asks for cannot run on Java 25. -->
    <dependency>
      <groupId>org.apache.groovy</groupId>
      <artifactId>groovy</artifactId>
      <version>4.0.34</version>
    </dependency>
    <dependency>
      <groupId>io.nextflow</groupId>
      <artifactId>nextflow</artifactId>
      <version>24.10.0</version>
    </dependency>
  </dependencies>
</project>
