import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse.BatchItemFailure;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import com.amazonaws.services.lambda.runtime.events.SQSEvent.MessageAttribute;
import com.amazonaws.services.lambda.runtime.events.SQSEvent.SQSMessage;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.concurrent.ThreadLocalRandom;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;

public class Handler implements RequestHandler<SQSEvent, SQSBatchResponse> {

  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private final SqsClient sqs = SqsClient.create();

  @Override
  public SQSBatchResponse handleRequest(SQSEvent event, Context context) {
    var failed = new ArrayList<BatchItemFailure>();
    for (SQSMessage message : event.getRecords()) {
      boolean mustWait = isFifo(message) && !failed.isEmpty();
      if (mustWait || !settle(message)) {
        failed.add(new BatchItemFailure(message.getMessageId()));
      }
    }
    return new SQSBatchResponse(failed);
  }

  /** True if Lambda may delete the message, because it is processed or parked. */
  private boolean settle(SQSMessage message) {
    try {
      Orders.process(message.getBody());
      return true;
    } catch (Exception error) {
      log(line("ERROR", "orders.message.failed", message).set("error", describe(error)));
      try {
        if (error instanceof Orders.ValidationException) {
          park(message, error);
          return true;
        }
        backOff(message);
      } catch (RuntimeException trouble) {
        log(line("WARN", "orders.message.left_in_queue", message).put("reason", trouble.toString()));
      }
      return false;
    }
  }

  private void backOff(SQSMessage message) {
    int ceiling = (int) Math.min(900, 30 * Math.pow(2, attempts(message) - 1));
    sqs.changeMessageVisibility(request ->
      request
        .queueUrl(System.getenv("QUEUE_URL"))
        .receiptHandle(message.getReceiptHandle())
        .visibilityTimeout(ThreadLocalRandom.current().nextInt(ceiling / 2, ceiling + 1))
    );
  }

  private void park(SQSMessage message, Exception error) {
    ObjectNode envelope = JSON.objectNode();
    envelope.putObject("original").put("messageId", message.getMessageId());
    envelope.set("error", describe(error));
    envelope.put("consumerVersion", System.getenv("AWS_LAMBDA_FUNCTION_VERSION"));
    envelope.put("attempts", attempts(message));
    envelope.put("payload", message.getBody());
    var attributes = new HashMap<String, MessageAttributeValue>();
    message.getMessageAttributes().forEach((name, value) -> attributes.put(name, sendable(value)));
    sqs.sendMessage(request ->
      request
        .queueUrl(System.getenv("DLQ_URL"))
        .messageBody(envelope.toString())
        .messageAttributes(attributes)
        .messageGroupId(message.getAttributes().get("MessageGroupId"))
        .messageDeduplicationId(isFifo(message) ? message.getMessageId() : null)
    );
  }

  private static MessageAttributeValue sendable(MessageAttribute attribute) {
    var value = MessageAttributeValue.builder().dataType(attribute.getDataType());
    if (attribute.getBinaryValue() != null) {
      return value.binaryValue(SdkBytes.fromByteBuffer(attribute.getBinaryValue())).build();
    }
    return value.stringValue(attribute.getStringValue()).build();
  }

  private static ObjectNode describe(Exception error) {
    var stack = new StringWriter();
    error.printStackTrace(new PrintWriter(stack));
    return JSON.objectNode()
      .put("name", error.getClass().getName())
      .put("message", error.getMessage())
      .put("stack", stack.toString());
  }

  private static boolean isFifo(SQSMessage message) {
    return message.getEventSourceArn().endsWith(".fifo");
  }

  private static int attempts(SQSMessage message) {
    return Integer.parseInt(message.getAttributes().get("ApproximateReceiveCount"));
  }

  private static ObjectNode line(String level, String label, SQSMessage message) {
    return JSON.objectNode().put("level", level).put("message", label).put("messageId", message.getMessageId());
  }

  private static void log(ObjectNode line) {
    System.out.println(line);
  }
}
