# What doctor cannot see: the module's refusals, and what its options add to the policy.
mock_provider "aws" {
  mock_resource "aws_sqs_queue" {
    defaults = { arn = "arn:aws:sqs:eu-west-1:123456789012:orders" }
  }
}

variables {
  name          = "orders"
  owner         = "checkout"
  intake        = "move"
  alarm_actions = ["arn:aws:sns:eu-west-1:123456789012:alarms"]
}

run "refuses_bad_settings" {
  command = plan

  variables {
    name              = "orders.fifo"
    owner             = " "
    intake            = "drain"
    alarm_actions     = []
    max_receive_count = 4
    kms_key_arn       = "alias/orders"
  }

  expect_failures = [var.name, var.owner, var.intake, var.alarm_actions, var.max_receive_count, var.kms_key_arn]
}

run "refuses_an_age_alarm_that_cannot_fire" {
  command = plan

  variables {
    retention_seconds = 900
  }

  expect_failures = [aws_cloudwatch_metric_alarm.source_age]
}

run "grants_no_key_and_no_publishing_by_default" {
  command = plan

  assert {
    condition     = !can(regex("kms:|PutMetricData", output.nixie_policy_json))
    error_message = "The policy grants more than the pair needs."
  }
}

run "options_bring_their_permissions" {
  command = plan

  variables {
    kms_key_arn  = "arn:aws:kms:eu-west-1:123456789012:key/orders"
    parked_alarm = { namespace = "Staging" }
  }

  assert {
    condition     = alltrue([for text in [var.kms_key_arn, "\"cloudwatch:namespace\":\"Staging\""] : strcontains(output.nixie_policy_json, text)])
    error_message = "The policy lacks the key or the namespace."
  }

  assert {
    condition     = aws_cloudwatch_metric_alarm.parked[0].treat_missing_data == "breaching"
    error_message = "A dead Nixie would not alarm."
  }
}
