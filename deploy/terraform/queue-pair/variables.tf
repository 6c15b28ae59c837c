variable "name" {
  description = "The source queue's name, without .fifo. It is also the queue's name in Nixie."
  type        = string

  validation {
    # SQS allows 80 characters, suffixes included.
    condition     = can(regex("^[A-Za-z0-9_-]{1,71}$", var.name))
    error_message = "Use 1 to 71 letters, digits, hyphens and underscores. For a FIFO pair, set fifo = true."
  }
}

variable "owner" {
  description = "The team that answers for the dead letters."
  type        = string

  validation {
    condition     = trimspace(var.owner) != ""
    error_message = "Name an owner."
  }
}

variable "alarm_actions" {
  description = "The ARNs that every alarm notifies, such as an SNS topic's."
  type        = list(string)

  validation {
    condition     = length(var.alarm_actions) > 0
    error_message = "An alarm with no action tells nobody. Give at least one ARN."
  }
}

variable "intake" {
  description = "How Nixie takes in dead letters: move or copy."
  type        = string

  validation {
    condition     = contains(["move", "copy"], var.intake)
    error_message = "Use \"move\" or \"copy\"."
  }
}

variable "fifo" {
  description = "Whether both queues are FIFO."
  type        = bool
  default     = false
}

variable "max_receive_count" {
  description = "How many times consumers see a message before it is dead-lettered."
  type        = number
  default     = 5

  validation {
    condition     = var.max_receive_count >= 5
    error_message = "Use at least 5. With fewer, a short outage parks valid messages."
  }
}

variable "visibility_timeout_seconds" {
  description = "The source's visibility timeout. For Lambda, at least six times the function's timeout."
  type        = number
  default     = 180
}

variable "retention_seconds" {
  description = "The source's retention. Lowering it deletes older live messages."
  type        = number
  default     = 345600
}

variable "max_age_seconds" {
  description = "The age of the source's oldest message above which its alarm fires."
  type        = number
  default     = 900
}

variable "kms_key_arn" {
  description = "The KMS key of both queues. Without one, SQS encrypts them with its own."
  type        = string
  default     = null

  validation {
    condition     = var.kms_key_arn == null || can(regex("^arn:[^:]+:kms:[^:]+:[0-9]+:key/", var.kms_key_arn))
    error_message = "Give the key's ARN. An IAM policy cannot name a key by its alias or id."
  }
}

variable "parked_alarm" {
  description = "Set, even to {}, to alarm on the parked count that Nixie publishes to CloudWatch."
  type = object({
    namespace = optional(string, "Nixie")
    above     = optional(number, 0)
  })
  default = null
}

variable "tags" {
  description = "More tags for every resource."
  type        = map(string)
  default     = {}
}
