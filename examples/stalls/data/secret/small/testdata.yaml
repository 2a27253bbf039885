input_validator_flags: '15'
