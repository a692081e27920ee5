BEGIN;
SELECT plan(3);

SELECT is_empty(
    $$ SELECT pg_describe_object(classid, objid, 0) FROM pg_depend
       WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'attrib')
         AND NOT EXISTS (SELECT FROM pg_description WHERE (classoid, objoid) = (classid, objid))
         AND NOT EXISTS (SELECT FROM pg_type WHERE oid = objid
                           AND (typcategory = 'A' OR typrelid IN (SELECT oid FROM pg_class WHERE relkind = 'v'))) $$,
    'every object has a comment');
SELECT is_empty(
    $$ SELECT oid::regprocedure FROM pg_proc WHERE pronamespace = 'attrib'::regnamespace AND prosecdef $$,
    'everything runs with the caller''s rights');
SELECT is_empty(
    $$ SELECT oid::regprocedure FROM pg_proc JOIN pg_aggregate ON aggfnoid = oid
       WHERE pronamespace = 'attrib'::regnamespace AND (proparallel <> 's' OR aggcombinefn = 0) $$,
    'every aggregate can run in parallel');

SELECT * FROM finish();
ROLLBACK;
