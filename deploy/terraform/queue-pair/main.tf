terraform {
  required_version = ">= 1.6"

  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = ">= 6.46"
    }
  }
}

locals {
  suffix = var.fifo ? ".fifo" : ""
  tags   = merge(var.tags, { owner = var.owner })
  # SQS's default. The provider's is a quarter of it.
  max_message_size = 1024 * 1024
  # The provider takes either this or a key.
  sqs_managed_sse = var.kms_key_arn == null ? true : null
}

resource "aws_sqs_queue" "source" {
  name                       = "${var.name}${local.suffix}"
  fifo_queue                 = var.fifo
  message_retention_seconds  = var.retention_seconds
  visibility_timeout_seconds = var.visibility_timeout_seconds
  max_message_size           = local.max_message_size
  kms_master_key_id          = var.kms_key_arn
  sqs_managed_sse_enabled    = local.sqs_managed_sse
  tags                       = local.tags

  redrive_policy = jsonencode({
    deadLetterTargetArn = aws_sqs_queue.dlq.arn
    maxReceiveCount     = var.max_receive_count
  })
}

resource "aws_sqs_queue" "dlq" {
  name       = "${var.name}-dlq${local.suffix}"
  fifo_queue = var.fifo
  # The maximum, because a standard message arrives with its time in the source already spent.
  message_retention_seconds = 14 * 24 * 60 * 60
  max_message_size          = local.max_message_size
  kms_master_key_id         = var.kms_key_arn
  sqs_managed_sse_enabled   = local.sqs_managed_sse
  tags                      = local.tags
}

# A resource of its own, because each queue names the other.
resource "aws_sqs_queue_redrive_allow_policy" "dlq" {
  queue_url = aws_sqs_queue.dlq.url

  redrive_allow_policy = jsonencode({
    redrivePermission = "byQueue"
    sourceQueueArns   = [aws_sqs_queue.source.arn]
  })
}
