import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;

final class Orders {

  /** No retry can fix this. */
  static final class ValidationException extends Exception {

    ValidationException(String message) {
      super(message);
    }
  }

  private static final ObjectMapper JSON = new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  static void process(String body) throws Exception {
    String orderId = readOrderId(body);
    String holder = UUID.randomUUID().toString();
    try (Connection db = DriverManager.getConnection(System.getenv("DATABASE_URL"))) {
      Object state = select(db, "SELECT take_lease(?, ?)", orderId, holder);
      if (state.equals("done")) {
        return;
      }
      if (state.equals("busy")) {
        throw new IllegalStateException("another consumer holds the lease");
      }
      try {
        if (!((Boolean) select(db, "SELECT write_invoice(?, ?, ?)", orderId, holder, fetchTax(orderId)))) {
          throw new IllegalStateException("another consumer took over the lease");
        }
      } catch (Exception error) {
        try {
          select(db, "SELECT release_lease(?, ?)", orderId, holder);
        } catch (SQLException ignored) {
          // The lease expires anyway, so a failure here must not hide the cause.
        }
        throw error;
      }
    }
  }

  private static String readOrderId(String body) throws ValidationException {
    String orderId;
    try {
      orderId = JSON.readTree(body).path("orderId").textValue();
    } catch (JsonProcessingException error) {
      throw new ValidationException("the body is not JSON");
    }
    if (orderId == null || orderId.isEmpty()) {
      throw new ValidationException("missing orderId");
    }
    return orderId;
  }

  private static int fetchTax(String orderId) throws IOException, InterruptedException {
    var url = URI.create(System.getenv("TAX_URL") + "?orderId=" + URLEncoder.encode(orderId, StandardCharsets.UTF_8));
    var request = HttpRequest.newBuilder(url).timeout(Duration.ofSeconds(10)).build();
    var response = HTTP.send(request, BodyHandlers.ofString());
    if (response.statusCode() != 200) {
      throw new IOException("the tax service returned HTTP " + response.statusCode());
    }
    return Integer.parseInt(response.body().strip());
  }

  private static Object select(Connection db, String sql, Object... values) throws SQLException {
    try (var statement = db.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      var rows = statement.executeQuery();
      rows.next();
      return rows.getObject(1);
    }
  }
}
