terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

# Subscribe someone to this topic, or the alarms tell nobody.
resource "aws_sns_topic" "alarms" {
  name = "queue-alarms"
}

resource "aws_kms_key" "payments" {
  description = "Encrypts the payments queues"
}

module "orders" {
  source = "../queue-pair"

  name          = "orders"
  owner         = "checkout"
  intake        = "move"
  alarm_actions = [aws_sns_topic.alarms.arn]
  parked_alarm  = {}
}

module "payments" {
  source = "../queue-pair"

  name          = "payments"
  owner         = "billing"
  intake        = "move"
  alarm_actions = [aws_sns_topic.alarms.arn]
  fifo          = true
  kms_key_arn   = aws_kms_key.payments.arn
}

output "nixie_config" {
  value = join("\n", [module.orders.nixie_config, module.payments.nixie_config])
}

output "nixie_policy_arns" {
  value = [module.orders.nixie_policy_arn, module.payments.nixie_policy_arn]
}
