<superblock uuid="" time="1" transaction="4" version="2" data_block_size="128" nr_data_blocks="4096">
  <def name="1">
    <range_mapping origin_begin="0" data_begin="100" length="600" time="0"/>
    <single_mapping origin_block="700" data_block="7" time="0"/>
  </def>
  <def name="4">
    <range_mapping origin_begin="1000" data_begin="1000" length="252" time="0"/>
  </def>
  <device dev_id="1" mapped_blocks="1105" transaction="0" creation_time="0" snap_time="1">
    <ref name="1"/>
    <ref name="4"/>
    <range_mapping origin_begin="2000" data_begin="2000" length="252" time="1"/>
  </device>
  <device dev_id="2" mapped_blocks="853" transaction="1" creation_time="0" snap_time="1">
    <ref name="1"/>
    <range_mapping origin_begin="3000" data_begin="3000" length="252" time="1"/>
  </device>
  <device dev_id="3" mapped_blocks="252" transaction="2" creation_time="0" snap_time="1">
    <ref name="4"/>
  </device>
  <device dev_id="4" mapped_blocks="0" transaction="3" creation_time="0" snap_time="1">
  </device>
</superblock>
