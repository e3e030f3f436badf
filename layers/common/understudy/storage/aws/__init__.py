"""The storage ports on AWS: DynamoDB, SQS, SSM and S3."""
