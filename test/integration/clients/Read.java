/*
 * Repeats every registered call through JDBC, and prints its rows as lines_of() does.
 *
 * Usage: Read view|bound text|binary. The connection comes from libpq's variables.
 */
import java.sql.*;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.*;
import org.postgresql.PGResultSetMetaData;

public class Read {
    record Call(String name, String query, String[] types, String[] arguments) {}

    static List<Call> calls(Connection connection) throws SQLException {
        List<Call> calls = new ArrayList<>();
        ResultSet row = connection.createStatement().executeQuery("""
            SELECT name, query, ARRAY(SELECT jsonb_typeof(jsonb_array_elements(arguments))),
                   ARRAY(SELECT jsonb_array_elements_text(arguments))
            FROM calls ORDER BY name""");
        while (row.next())
            calls.add(new Call(row.getString(1), row.getString(2),
                               (String[]) row.getArray(3).getArray(), (String[]) row.getArray(4).getArray()));
        return calls;
    }

    static Object parameter(String type, String text) {
        return switch (type) {
            case "number" -> text.contains(".") ? (Object) Double.valueOf(text) : (Object) Integer.valueOf(text);
            case "boolean" -> Boolean.valueOf(text);
            default -> text;
        };
    }

    static String cell(Object value) throws SQLException {
        if (value instanceof Double number)
            return number.isNaN() ? "nan" : String.format("%016x", Double.doubleToLongBits(number));
        if (value instanceof Timestamp time)
            return String.valueOf(ChronoUnit.MICROS.between(Instant.EPOCH, time.toInstant()));
        if (value instanceof Array array)
            return String.join(",", (String[]) array.getArray());
        return String.valueOf(value);
    }

    static void print(String name, ResultSet rows, boolean binary) throws SQLException {
        ResultSetMetaData columns = rows.getMetaData();
        while (rows.next()) {
            StringJoiner line = new StringJoiner("|").add(name);
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                if (columns.getColumnType(i) == Types.DOUBLE && binary != (((PGResultSetMetaData) columns).getFormat(i) == 1))
                    throw new AssertionError(name + " came in the other format");
                line.add(cell(rows.getObject(i)));
            }
            System.out.println(line);
        }
    }

    public static void main(String[] words) throws SQLException {
        boolean bound = words[0].equals("bound"), binary = words[1].equals("binary");
        Map<String, String> env = System.getenv();
        String url = "jdbc:postgresql://%s:%s/%s?prepareThreshold=%d".formatted(
            env.get("PGHOST"), env.get("PGPORT"), env.get("PGDATABASE"), binary ? -1 : 0);

        try (Connection connection = DriverManager.getConnection(url, env.get("PGUSER"), env.get("PGPASSWORD"))) {
            connection.setAutoCommit(false);
            connection.setReadOnly(true);
            for (Call call : calls(connection)) {
                PreparedStatement statement = connection.prepareStatement(bound ? call.query : "TABLE call_" + call.name);
                for (int i = 0; bound && i < call.types.length; i++)
                    statement.setObject(i + 1, parameter(call.types[i], call.arguments[i]));
                print(call.name, statement.executeQuery(), binary);
                connection.commit();
            }
        }
    }
}
