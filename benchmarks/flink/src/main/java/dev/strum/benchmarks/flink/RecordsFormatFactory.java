package dev.strum.benchmarks.flink;

import dev.strum.benchmarks.workload.Records;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.util.Collector;

/** The format {@code records}, which reads {@link Records} with less work than any of Flink's. */
public final class RecordsFormatFactory extends OptionlessFactory
    implements DeserializationFormatFactory {
  @Override
  public String factoryIdentifier() {
    return "records";
  }

  @Override
  public DecodingFormat<DeserializationSchema<RowData>> createDecodingFormat(
      DynamicTableFactory.Context context, ReadableConfig options) {
    return new DecodingFormat<>() {
      @Override
      public DeserializationSchema<RowData> createRuntimeDecoder(
          DynamicTableSource.Context source, DataType rowType) {
        return new Decoder();
      }

      @Override
      public ChangelogMode getChangelogMode() {
        return ChangelogMode.insertOnly();
      }
    };
  }

  private static final class Decoder extends AbstractDeserializationSchema<RowData> {
    @Override
    public void deserialize(byte[] record, Collector<RowData> rows) {
      Records.decode(
          record,
          (sensor, millis, temp, hum) ->
              rows.collect(
                  GenericRowData.of(sensor, TimestampData.fromEpochMillis(millis), temp, hum)));
    }

    @Override
    public RowData deserialize(byte[] record) {
      throw new UnsupportedOperationException("a record may hold many rows");
    }
  }
}
