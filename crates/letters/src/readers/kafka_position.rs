//! Where a record is in Kafka, and the command that fetches it.

pub struct KafkaPosition {
    pub topic: String,
    pub partition: u32,
    pub offset: u64,
}

impl KafkaPosition {
    /// `None` if a part may not be shown, or if the topic is not a name that Kafka allows. No such
    /// name means anything to a shell.
    pub fn command(&self, may_be_shown: impl Fn(&str) -> bool) -> Option<String> {
        let (topic, partition, offset) = (&self.topic, self.partition, self.offset);
        let is_text = pattern!(r"^[A-Za-z0-9._-]{1,249}$").is_match(topic);
        (is_text && may_be_shown(topic) && may_be_shown(&offset.to_string())).then(|| {
            format!(r#"kcat -C -b "$KAFKA_BROKERS" -t {topic} -p {partition} -o {offset} -c 1 -e"#)
        })
    }
}
