//! Zstandard, for records that are mostly too short to repeat themselves.

use std::cell::RefCell;

use zstd::bulk::{Compressor, Decompressor};

/// What SQS, SNS, EventBridge, Lambda and consumers put in most letters, and common names of fields. Stored records point into these bytes, so
/// they can never change.
const DICTIONARY: &str = concat!(
    r#"[["/orderId","/customerId","/userId","/id","orderId":,"customerId":"","userId":"","accountId":"","tenantId":""#,
    r#"","email":"","phone":"","password":"","name":"","description":"","status":"","createdAt":"20","updatedAt":"20"#,
    r#"","timestamp":"20","eventType":"","correlationId":"","data":{"items":[{"sku":"","quantity":1,"price":,"amount":"#,
    r#","currency":"","address":{"country":"","url":"https://","stack":"Error: \n    at ":null,":true,":false,""#,
    r#"{"Type":"Notification","MessageId":"","TopicArn":"arn:aws:sns:","Message":"{\"","Timestamp":"20"#,
    r#"","SignatureVersion":"1","Signature":"","SigningCertURL":"https://sns."#,
    r#".amazonaws.com/SimpleNotificationService-.pem","UnsubscribeURL":"https://sns."#,
    r#".amazonaws.com/?Action=Unsubscribe&SubscriptionArn=arn:aws:sns:","MessageAttributes":{"#,
    r#"{"version":"0","id":"","detail-type":"","source":"","account":"","time":"20","region":"","resources":[],"detail":{"#,
    r#""requestContext":{"requestId":"","functionArn":"arn:aws:lambda:","condition":"RetriesExhausted","#,
    r#""approximateInvokeCount":3},"requestPayload":{"responseContext":{"statusCode":200,"#,
    r#""executedVersion":"$LATEST","functionError":"Unhandled"},"responsePayload":{"errorType":"","errorMessage":""#,
    r#"{"consumerVersion":"","original":{"topic":"","partition":0,"offset":0},"error":"","attempts":1,"payload":{"type":""#,
    "\x0eAWSTraceHeaderRoot=1-;Parent=;Sampled=\x16MessageDeduplicationId\x0eMessageGroupId\x0eSequenceNumber",
    "\x18DeadLetterQueueSourceArnarn:aws:sqs:us-east-1:",
    "\x20ApproximateFirstReceiveTimestamp\x0d1\x17ApproximateReceiveCount\x011\x08SenderId\x0dSentTimestamp\x0d1",
);

// These are reused, because making one costs as much as using it on a small letter.
thread_local! {
    static COMPRESSOR: RefCell<Compressor<'static>> =
        Compressor::with_dictionary(1, DICTIONARY.as_bytes()).expect("any bytes are a dictionary").into();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> =
        Decompressor::with_dictionary(DICTIONARY.as_bytes()).expect("any bytes are a dictionary").into();
}

pub fn compress(plain: &[u8]) -> Vec<u8> {
    let compressed = COMPRESSOR.with_borrow_mut(|zstd| zstd.compress(plain));
    compressed.expect("compressing in memory works")
}

/// Also reads a frame that was made with no dictionary.
pub fn decompress(compressed: &[u8]) -> Option<Vec<u8>> {
    let size = zstd::zstd_safe::get_frame_content_size(compressed).ok()??;
    DECOMPRESSOR.with_borrow_mut(|zstd| zstd.decompress(compressed, size as usize).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dictionary_is_the_one_that_stored_records_need() {
        let sum = siphasher::sip::SipHasher24::new().hash(DICTIONARY.as_bytes());
        assert_eq!(sum, 14_192_362_957_199_311_769);
    }

    #[test]
    fn a_frame_opens_whether_or_not_it_used_the_dictionary() {
        let plain = br#"{"Type":"Notification","MessageId":"7"} ApproximateReceiveCount"#;
        let without = zstd::bulk::compress(plain, 1).unwrap();
        assert!(compress(plain).len() < without.len() / 2);
        for frame in [compress(plain), without] {
            assert_eq!(decompress(&frame).unwrap(), plain);
        }
    }
}
