package dev.starwright.loader.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.starwright.model.SettingsException;
import java.net.URLDecoder;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A database's URL, taken apart so that its credentials are properties. Drivers and pools quote
 * URLs in their errors and logs, and so are never given one with a password in it.
 */
final class Address {
  private static final String HOST = "(?:\\[[\\p{XDigit}:.]+\\]|[\\w.-]+)(?::\\d{1,5})?";
  private static final Pattern URL =
      Pattern.compile(
          "(?<jdbc>jdbc:)?(?<scheme>[a-z]+)://(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?"
              + ("(?<hosts>(?:" + HOST + "(?:," + HOST + ")*)?)")
              + "(?:/(?<database>[^?@]*))?(?:\\?(?<parameters>.*))?");
  private static final Pattern SHORT_FORM = Pattern.compile("^jdbc:postgresql:(?!//)");
  private static final Map<String, String> LIBPQ_NAMES =
      Map.of(
          "application_name", "ApplicationName",
          "connect_timeout", "connectTimeout",
          "channel_binding", "channelBinding");

  final String jdbcUrl;
  final Properties properties;

  private Address(String jdbcUrl, Properties properties) {
    this.jdbcUrl = jdbcUrl;
    this.properties = properties;
  }

  static Address parse(String url, String owner) {
    Matcher parts =
        URL.matcher(SHORT_FORM.matcher(url.strip()).replaceFirst("jdbc:postgresql:///"));
    if (!parts.matches() || !parts.group("scheme").matches("postgres(ql)?")) {
      throw malformed(owner);
    }
    boolean jdbc = parts.group("jdbc") != null;
    Properties properties = new Properties();
    properties.setProperty("ApplicationName", "starwright");
    properties.setProperty("tcpKeepAlive", "true");
    try {
      for (String credential : new String[] {"user", "password"}) {
        if (parts.group(credential) != null) {
          properties.setProperty(credential, decode(parts.group(credential), false));
        }
      }
      String parameters = parts.group("parameters");
      for (String parameter : parameters == null ? new String[0] : parameters.split("&", -1)) {
        String[] pair = parameter.split("=", 2);
        if (!pair[0].matches("[\\w.]*")) {
          throw malformed(owner);
        }
        String name = LIBPQ_NAMES.getOrDefault(pair[0].toLowerCase(Locale.ROOT), pair[0]);
        properties.setProperty(name, pair.length == 1 ? "" : decode(pair[1], jdbc));
      }
    } catch (IllegalArgumentException badEscape) {
      throw malformed(owner);
    }
    String hosts = parts.group("hosts").isEmpty() ? "localhost" : parts.group("hosts");
    String database = parts.group("database") == null ? "" : parts.group("database");
    String path = jdbc ? database : database.replace("+", "%2B");
    return new Address("jdbc:postgresql://" + hosts + "/" + path, properties);
  }

  /** The JDBC driver reads a plus as a space; libpq's URIs keep it. */
  private static String decode(String text, boolean plusIsSpace) {
    return URLDecoder.decode(plusIsSpace ? text : text.replace("+", "%2B"), UTF_8);
  }

  private static SettingsException malformed(String owner) {
    return new SettingsException(
        "The URL of "
            + owner
            + " is not understood. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE or"
            + " jdbc:postgresql://HOST:PORT/DATABASE?user=USER&password=PASSWORD, and"
            + " percent-encode any / ? & or % in the password.");
  }
}
