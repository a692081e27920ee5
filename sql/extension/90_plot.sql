-- Pictures and reports

CREATE FUNCTION attrib.plot(paths attrib.paths, kind text = NULL, options jsonb = '{}') RETURNS text
    AS 'MODULE_PATHNAME', 'attrib_paths_plot' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION attrib.plot(attrib.paths, text, jsonb) IS 'an SVG picture of credit or of the chain';

CREATE FUNCTION attrib.plot(model attrib.model, kind text = NULL, options jsonb = '{}') RETURNS text
    AS 'MODULE_PATHNAME', 'attrib_model_plot' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION attrib.plot(attrib.model, text, jsonb) IS 'an SVG picture of a model';

CREATE FUNCTION attrib.report(paths attrib.paths, options jsonb = '{}') RETURNS text
    AS 'MODULE_PATHNAME', 'attrib_paths_report' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION attrib.report(attrib.paths, jsonb) IS 'a self-contained HTML page on attribution';

CREATE FUNCTION attrib.report(model attrib.model, options jsonb = '{}') RETURNS text
    AS 'MODULE_PATHNAME', 'attrib_model_report' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION attrib.report(attrib.model, jsonb) IS 'a self-contained HTML page on a model';

-- The numbers behind some pictures, for a BI tool to draw

CREATE FUNCTION attrib.roc(model attrib.model)
    RETURNS TABLE (false_positive_rate float8, true_positive_rate float8)
    AS 'MODULE_PATHNAME', 'attrib_model_roc' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 100;
COMMENT ON FUNCTION attrib.roc IS 'points of a binary model''s ROC curve';

CREATE FUNCTION attrib.calibration(model attrib.model)
    RETURNS TABLE (n float8, predicted float8, observed float8, low float8, high float8)
    AS 'MODULE_PATHNAME', 'attrib_model_calibration' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 10;
COMMENT ON FUNCTION attrib.calibration IS 'predicted and observed rates, in groups by prediction';

CREATE FUNCTION attrib.binned_residuals(model attrib.model)
    RETURNS TABLE (term text, x float8, n float8, residual float8, low float8, high float8)
    AS 'MODULE_PATHNAME', 'attrib_model_binned_residuals' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 100;
COMMENT ON FUNCTION attrib.binned_residuals IS 'mean residuals in bins of each numeric variable';

CREATE FUNCTION attrib.fitted_density(model attrib.model)
    RETURNS TABLE (bin_start float8, bin_end float8, observed float8, fitted float8)
    AS 'MODULE_PATHNAME', 'attrib_model_fitted_density' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 40;
COMMENT ON FUNCTION attrib.fitted_density IS 'the observed and the fitted density of a beta response';

CREATE FUNCTION attrib.propensity_histogram(model attrib.model)
    RETURNS TABLE (bin_start float8, bin_end float8, untreated float8, treated float8)
    AS 'MODULE_PATHNAME', 'attrib_model_propensity_histogram' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 40;
COMMENT ON FUNCTION attrib.propensity_histogram IS 'each arm''s share in bins of the propensity';

