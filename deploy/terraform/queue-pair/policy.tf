locals {
  arn = split(":", aws_sqs_queue.source.arn)

  statements = [
    {
      # Listings and metrics are account-wide.
      Sid      = "Survey"
      Action   = ["sqs:ListQueues", "cloudwatch:DescribeAlarms", "cloudwatch:GetMetricStatistics", "lambda:ListEventSourceMappings"]
      Resource = ["*"]
    },
    {
      Sid      = "ReadConsumerSettings"
      Action   = ["lambda:GetFunctionConfiguration"]
      Resource = ["arn:${local.arn[1]}:lambda:${local.arn[3]}:${local.arn[4]}:function:*"]
    },
    {
      Sid      = "ReadQueueSettings"
      Action   = ["sqs:GetQueueAttributes", "sqs:GetQueueUrl", "sqs:ListQueueTags"]
      Resource = [aws_sqs_queue.source.arn, aws_sqs_queue.dlq.arn]
    },
    {
      Sid = "TakeDeadLetters"
      Action = [
        "sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:ChangeMessageVisibility",
        "sqs:StartMessageMoveTask", "sqs:ListMessageMoveTasks", "sqs:CancelMessageMoveTask",
      ]
      Resource = [aws_sqs_queue.dlq.arn]
    },
    {
      Sid      = "Replay"
      Action   = ["sqs:SendMessage"]
      Resource = [aws_sqs_queue.source.arn]
    },
    var.kms_key_arn == null ? null : {
      Sid      = "UseKey"
      Action   = ["kms:Decrypt", "kms:GenerateDataKey"]
      Resource = [var.kms_key_arn]
    },
    var.parked_alarm == null ? null : {
      Sid       = "PublishMetrics"
      Action    = ["cloudwatch:PutMetricData"]
      Resource  = ["*"]
      Condition = { StringEquals = { "cloudwatch:namespace" = var.parked_alarm.namespace } }
    },
  ]
}

resource "aws_iam_policy" "nixie" {
  # A prefix, because IAM's names span regions and a queue's do not.
  name_prefix = "nixie-${aws_sqs_queue.source.name}-"
  description = "What Nixie needs for ${aws_sqs_queue.source.name} and its dead-letter queue"
  tags        = local.tags

  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [for statement in local.statements : merge(statement, { Effect = "Allow" }) if statement != null]
  })
}
