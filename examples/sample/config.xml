<View>
  <Image name="scan" value="$scan"/>
  <Header value="Type the line. Write [?] for a word that you cannot read."/>
  <TextArea name="transcript" toName="scan" required="true" maxSubmissions="1" editable="true"/>
  <Choices name="topic" toName="scan" showInline="true">
    <Choice value="Weather"/>
    <Choice value="Wildlife"/>
    <Choice value="Shipping"/>
    <Choice value="Upkeep"/>
  </Choices>
</View>
