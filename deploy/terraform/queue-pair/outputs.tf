output "source" {
  description = "The source queue's name, url and arn."
  value       = { name = aws_sqs_queue.source.name, url = aws_sqs_queue.source.url, arn = aws_sqs_queue.source.arn }
}

output "dlq" {
  description = "The dead-letter queue's name, url and arn."
  value       = { name = aws_sqs_queue.dlq.name, url = aws_sqs_queue.dlq.url, arn = aws_sqs_queue.dlq.arn }
}

output "nixie_policy_arn" {
  description = "The IAM policy to attach to Nixie's role."
  value       = aws_iam_policy.nixie.arn
}

output "nixie_policy_json" {
  description = "The same policy as a document, to merge with those of other pairs."
  value       = aws_iam_policy.nixie.policy
}

output "nixie_config" {
  description = "The pair's entry for Nixie's config file."
  value       = <<-TOML
    [[queues]]
    name = "${var.name}"
    url = "${aws_sqs_queue.dlq.url}"
    source = "${aws_sqs_queue.source.url}"
    intake = "${var.intake}"
    owner = ${jsonencode(var.owner)}
  TOML
}
