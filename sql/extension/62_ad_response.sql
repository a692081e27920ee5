-- Ad response and budgets

CREATE FUNCTION attrib.ad_response_model(
    source text, ad_column text, day_column text, sales_column text, cost_column text,
    knots int DEFAULT NULL, degree int DEFAULT 3, penalty_order int DEFAULT 1, options jsonb DEFAULT '{}')
RETURNS attrib.model
    AS 'MODULE_PATHNAME', 'attrib_ad_response_model' LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION attrib.ad_response_model IS 'fits the elasticity and carryover of ad spend as curves in time';

CREATE FUNCTION attrib.fit_ad_response(
    source text, ad_column text, day_column text, sales_column text, cost_column text,
    knots int DEFAULT NULL, degree int DEFAULT 3, penalty_order int DEFAULT 1, options jsonb DEFAULT '{}')
RETURNS SETOF attrib.curve_point
    AS 'MODULE_PATHNAME', 'attrib_fit_ad_response' LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION attrib.fit_ad_response IS 'the curves of ad_response_model';

CREATE FUNCTION attrib.first_stage(model attrib.model, confidence float8 DEFAULT 0.95)
RETURNS TABLE (term text, level text, estimate float8, std_error float8, statistic float8, p_value float8,
               low float8, high float8)
    AS 'MODULE_PATHNAME', 'attrib_model_first_stage' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 10;
COMMENT ON FUNCTION attrib.first_stage IS 'the regression of cost on the instruments';

CREATE FUNCTION attrib.compare_degrees(model attrib.model)
RETURNS TABLE (model text, degree int, reml float8, edf float8, aic float8, bic float8)
    AS 'MODULE_PATHNAME', 'attrib_model_compare_degrees' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 4;
COMMENT ON FUNCTION attrib.compare_degrees IS 'how well static, linear, quadratic and cubic curves fit';

CREATE FUNCTION attrib.marginal_returns(model attrib.model)
RETURNS TABLE (ad text, recent_cost float8, expected_sales float8, same_day_return float8,
               marginal_return float8, long_run_elasticity float8)
    AS 'MODULE_PATHNAME', 'attrib_model_marginal_returns' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.marginal_returns IS 'the sales that one more unit of daily spend would bring each ad';

CREATE FUNCTION attrib.allocate(model attrib.model, budget float8, min_ratio float8 DEFAULT 0.5,
                                max_ratio float8 DEFAULT 2, bounds jsonb DEFAULT '{}')
RETURNS TABLE (ad text, recent_cost float8, cost float8, expected_sales float8, marginal_return float8,
               sales_change float8, min_cost float8, max_cost float8, unspent float8)
    AS 'MODULE_PATHNAME', 'attrib_allocate' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.allocate IS 'the split of a daily budget that earns the most expected sales';

CREATE FUNCTION attrib.contribution(model attrib.model, source text, alternative float8 DEFAULT NULL,
                                    alternative_column text DEFAULT NULL)
RETURNS TABLE (ad text, t float8, day date, at timestamptz, cost float8, sales float8, expected_sales float8,
               alternative_cost float8, contribution float8, same_day_return float8, marginal_return float8)
    AS 'MODULE_PATHNAME', 'attrib_contribution' LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 100000;
COMMENT ON FUNCTION attrib.contribution IS 'the sales that each ad-day owes to its spend';
