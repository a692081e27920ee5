
-- The mixture logit on the touches of a table of events

CREATE FUNCTION attrib.fit_journeys(
    source text, user_column text, time_column text, channel_column text, converted_column text,
    clicks_column text DEFAULT NULL, seconds_column text DEFAULT NULL,
    brand_column text DEFAULT NULL, components int DEFAULT NULL, chains int DEFAULT 4,
    seed bigint DEFAULT 1, options jsonb DEFAULT '{}')
RETURNS TABLE (channel text, predicted_rate float8, low float8, high float8,
               conversion_rate float8, asp float8, asp_share float8, conversion_share float8,
               converged boolean, predicted_share float8, touches float8, conversions float8)
    AS 'MODULE_PATHNAME', 'attrib_fit_journeys' LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 8;
COMMENT ON FUNCTION attrib.fit_journeys IS
    'fits the chance that each touch converts, and returns the success of each channel';

CREATE FUNCTION attrib.journey_model(
    source text, user_column text, time_column text, channel_column text, converted_column text,
    clicks_column text DEFAULT NULL, seconds_column text DEFAULT NULL,
    brand_column text DEFAULT NULL, components int DEFAULT NULL, chains int DEFAULT 4,
    seed bigint DEFAULT 1, options jsonb DEFAULT '{}')
RETURNS attrib.model
    AS 'MODULE_PATHNAME', 'attrib_journey_model' LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION attrib.journey_model IS 'fits the chance that each touch converts';

CREATE FUNCTION attrib.journey_covariates(
    source text, user_column text, time_column text, channel_column text, converted_column text,
    clicks_column text DEFAULT NULL, seconds_column text DEFAULT NULL,
    brand_column text DEFAULT NULL, options jsonb DEFAULT '{}')
RETURNS TABLE (user_id text, touch bigint, at timestamptz, channel text, converted boolean,
               channels text[], x_channel float8[], y_channel float8[],
               x_con float8, x_clicks float8, x_time float8, x_brand float8,
               y_con float8, y_clicks float8, y_time float8, y_brand float8,
               con_prev float8, tlcon float8, brand float8, ist float8, session float8)
    AS 'MODULE_PATHNAME', 'attrib_journey_covariates'
    LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 100000;
COMMENT ON FUNCTION attrib.journey_covariates IS 'the covariates that fit_journeys gives each touch';

CREATE FUNCTION attrib.success(model attrib.model, confidence float8 DEFAULT 0.95)
RETURNS TABLE (channel text, predicted_rate float8, low float8, high float8,
               conversion_rate float8, asp float8, asp_share float8, conversion_share float8,
               converged boolean, predicted_share float8, touches float8, conversions float8)
    AS 'MODULE_PATHNAME', 'attrib_model_success' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 8;
COMMENT ON FUNCTION attrib.success IS 'the predicted and the observed conversion rate of each channel';

CREATE FUNCTION attrib.next_click(
    model attrib.model, times "any", channels "any", converted "any", at anycompatible,
    clicks float8[] DEFAULT NULL, seconds float8[] DEFAULT NULL, brand "any" DEFAULT NULL,
    next_brand boolean DEFAULT false)
RETURNS TABLE (channel text, probability float8)
    AS 'MODULE_PATHNAME', 'attrib_next_click' LANGUAGE C STABLE PARALLEL SAFE COST 10000 ROWS 8;
COMMENT ON FUNCTION attrib.next_click IS
    'the chance that a user with these events converts on a click in each channel';
