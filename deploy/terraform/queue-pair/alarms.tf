resource "aws_cloudwatch_metric_alarm" "dead_letters" {
  alarm_name          = "${aws_sqs_queue.dlq.name}-not-empty"
  alarm_description   = "${aws_sqs_queue.dlq.name} holds dead letters. Owner: ${var.owner}."
  namespace           = "AWS/SQS"
  metric_name         = "ApproximateNumberOfMessagesVisible"
  dimensions          = { QueueName = aws_sqs_queue.dlq.name }
  statistic           = "Maximum"
  period              = 60
  evaluation_periods  = 1
  comparison_operator = "GreaterThanThreshold"
  threshold           = 0
  # SQS stops reporting on an idle queue.
  treat_missing_data = "notBreaching"
  alarm_actions      = var.alarm_actions
  tags               = local.tags
}

resource "aws_cloudwatch_metric_alarm" "source_age" {
  alarm_name          = "${aws_sqs_queue.source.name}-oldest-message"
  alarm_description   = "The consumers of ${aws_sqs_queue.source.name} are behind or stopped. Owner: ${var.owner}."
  namespace           = "AWS/SQS"
  metric_name         = "ApproximateAgeOfOldestMessage"
  dimensions          = { QueueName = aws_sqs_queue.source.name }
  statistic           = "Maximum"
  period              = 60
  evaluation_periods  = 5
  comparison_operator = "GreaterThanThreshold"
  threshold           = var.max_age_seconds
  treat_missing_data  = "notBreaching"
  alarm_actions       = var.alarm_actions
  tags                = local.tags

  lifecycle {
    precondition {
      condition     = var.max_age_seconds < var.retention_seconds
      error_message = "max_age_seconds must be below retention_seconds, or messages expire before the alarm fires."
    }
  }
}

# Under `move` the dead-letter queue stays empty, so its own alarm goes quiet.
resource "aws_cloudwatch_metric_alarm" "parked" {
  count = var.parked_alarm == null ? 0 : 1

  alarm_name          = "${aws_sqs_queue.dlq.name}-parked"
  alarm_description   = "Nixie holds parked messages of ${var.name}, or has stopped reporting. Owner: ${var.owner}."
  namespace           = var.parked_alarm.namespace
  metric_name         = "ParkedMessages"
  dimensions          = { Queue = var.name }
  statistic           = "Maximum"
  period              = 60
  evaluation_periods  = 5
  comparison_operator = "GreaterThanThreshold"
  threshold           = var.parked_alarm.above
  # Nixie reports every minute, so silence means that it is down.
  treat_missing_data = "breaching"
  alarm_actions      = var.alarm_actions
  tags               = local.tags
}
