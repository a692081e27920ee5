-- The limits of stored values and of options.
BEGIN;
SELECT no_plan();

-- PostgreSQL's buffer for a field of this size takes a whole gigabyte, so this one comes before the cap.
CREATE TABLE copied (paths attrib.paths);
SELECT fails(format('COPY copied FROM PROGRAM %L (FORMAT binary)',
                    $$printf 'PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0\0\1\53\300\0\1P\1'; head --bytes 734003199 /dev/zero$$),
             '54000', 'value is too large.*700 MB', 'a value of 700 MB and a byte');

CALL confine();

SELECT fails($$ SELECT 'TQG0xT6lAEYx6UdraRZQKFXOBWxvZ2l0gSA='::attrib.model $$, '22P03', 'too many arrays', 'a model that claims 4,097 arrays');
SELECT fails($$ SELECT 'TQFIMkRyxUbJTogB/izLIhDwBWxvZ2l0AQFhAICAgICAIA=='::attrib.model $$, '22P03', 'ends too early',
             'an array that claims 2^40 items');

SELECT fails($$ SELECT attrib.transform(NULL, ('{"drop": [' || repeat('1e131071,', 2048) || '0]}')::jsonb) $$,
             '54000', 'options are too large', 'options with 256 MB of digits');
SELECT lives_ok($$ SELECT attrib.transform(NULL, jsonb_build_object('drop', array_agg('channel ' || n))) FROM generate_series(1, 200000) n $$,
                'a long list of names is taken');

SELECT * FROM finish();
ROLLBACK;
