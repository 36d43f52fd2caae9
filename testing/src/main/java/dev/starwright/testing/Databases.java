package dev.starwright.testing;

import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives each {@link TestDatabase} parameter a database of its own. It is dropped after the test, or
 * after the class if a {@code @BeforeAll} method asked for it.
 */
public final class Databases implements ParameterResolver {
  /** JUnit calls this. */
  public Databases() {}

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == TestDatabase.class;
  }

  @Override
  public TestDatabase resolveParameter(ParameterContext parameter, ExtensionContext context) {
    TestDatabase database = TestDatabase.create();
    context.getStore(Namespace.create(Databases.class)).put(database.name(), database);
    return database;
  }
}
